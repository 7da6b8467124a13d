/*
 * Reads logs, a line at a time. Anything may stand before a runtime's text on a line (see line.h),
 * and between its lines. A reader says whether the line was its own, and may then write into it.
 */
#pragma once

#include "../store.h"
#include "line.h"
#include "symtab/sieve.h"

enum {
    /* More processes than this are not open at once, so the oldest have ended unannounced. */
    MOST_OPEN_PROCESSES = 4096,
    /* Valgrind stops at 500 real frames and the sanitizers at 256; the rest are inlined ones. */
    MOST_FRAMES = 4096,
};

typedef struct {
    LogFrame frame;
    uint64_t address; /* or the offset, where the log has only that */
} DraftFrame;

/* A report that is being read. */
typedef struct {
    LoggedReport *head;   /* without frames; NULL if no report is open. It owns its test */
    GArray *frames;       /* DraftFrame */
    unsigned block_start; /* of the stack of its block, among those; 0 if it has none */
    LogFrame global;
    bool is_repeat;    /* Valgrind's -s prints each error again at the end */
    bool is_mid_stack; /* nothing has shown that its stack is at an end */
} DraftReport;

/* What one run of Valgrind has shown of itself. */
typedef struct {
    unsigned tool;    /* a ValgrindTool bit; 0 while it is not known */
    unsigned version; /* 19 for 3.19; 0 while it is not known */
    bool checks_leaks, has_list;
} ValgrindRun;

typedef struct {
    Logs *logs;
    Sieve *marks; /* to a LineMark in `all_marks`, which has them in their order */
    GArray *all_marks;
    Sieve *error_marks;              /* of Valgrind's first lines */
    GPtrArray *found, *found_errors; /* the items of each sieve that one line has */
    struct TestNames *tests;
    struct UseLists *lists;
    struct KnownFrame *known_frames;

    /* Of the log that is being read. */
    LoggedJob *job;
    uint64_t sightings_before; /* those of the Logs, when it began */
    LogLine line;
    uint64_t line_number;
    uint64_t heading_line;     /* the last that may be a test's heading */
    uint64_t unpacked_lines;   /* are counted in `line_number`, but stand within one line of it */
    bool is_partial;           /* the log ends in this line, which may have lost its end */
    bool is_escaped;           /* it is a test runner's XML */
    const char *cut_list;      /* the list of used rules that the log breaks off in; may be NULL */
    uint64_t kept[TOOL_COUNT]; /* reports, in the units that a sanitizer counts: leaks by blocks */

    struct ValgrindText *valgrind;
    struct ValgrindXml *xml;
    struct GeneratedRules *generated;
    struct SanitizerText *sanitizer;
    DraftReport reprinted; /* by cargo-valgrind */
} Parser;

Parser *parser_new(Logs *logs);
void parser_free(Parser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_free)

void parser_start(Parser *parser, const char *path);
void parser_read_line(Parser *parser, char *text);

/* Keeps the reports that are still open. `is_whole`: the log could be read to its end. */
void parser_finish(Parser *parser, bool is_whole);

/* Adds a warning about the log. */
void parser_warn(Parser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Warns of the logs that keep those which list their used rules from showing any to be unused. */
void warn_of_unlisted_uses(const Logs *logs);

/* Text by which a reader knows a line, wherever it stands. Lists of them end in a NULL mark. */
typedef struct {
    const char *mark;
    bool (*read)(Parser *parser, LogLine *line, const void *data); /* with the line parted there */
    const void *data;
} LineMark;

/* ---- Drafts (draft.c) ---- */

/* Keeps the draft's last report, and opens another. */
void draft_open(Parser *parser, DraftReport *draft, Tool tool, const char *type, const char *title);
void draft_add_frame(DraftReport *draft, const DraftFrame *frame);

/* The frames to come are those of the block. False if it has such a stack, or none of its own. */
bool draft_begin_block(DraftReport *draft, BlockEvent event);

void draft_discard(DraftReport *draft);
void draft_keep(Parser *parser, DraftReport *draft);

/* Keeps it, and frees what it holds. */
void draft_finish(Parser *parser, DraftReport *draft);

/* ---- Frames ---- */

/* "grow (pool.c:7)", as Valgrind prints it after a frame's address. */
DraftFrame read_valgrind_frame(Logs *logs, uint64_t address, char *name);

/* The same, from a table of the last few: most lines of a large log are frames that came before. */
struct KnownFrame *known_frames_new(void); /* g_free() frees it */
DraftFrame recall_valgrind_frame(Parser *parser, uint64_t address, char *name);

/* Cuts off the "+13" that --sym-offsets=yes adds to a name, and that rules do not see. */
char *cut_symbol_offset(char *name);

/* What follows "#3 ". */
void read_sanitizer_frame(Logs *logs, char *text, DraftFrame *draft);

/* Cuts a last "(MODULE+0xOFFSET)", and any build id, off the text. False if there is none. */
bool read_sanitizer_module(Logs *logs, char *text, LogFrame *frame);

/* ---- Valgrind ---- */

/* What a line is, if a stack follows it. */
typedef enum {
    HEAD_OF_ERROR,
    HEAD_OF_NO_ERROR, /* such as where a thread was created */
    HEAD_UNKNOWN,
} ValgrindHead;

Sieve *valgrind_error_marks_new(void);

/* Opens the draft for HEAD_OF_ERROR. */
ValgrindHead valgrind_open_report(Parser *parser, DraftReport *draft, ValgrindRun *run,
                                  const char *text);

/* Opens it for a line that was HEAD_UNKNOWN, and has a stack. */
void valgrind_open_unknown(Parser *parser, DraftReport *draft, const ValgrindRun *run,
                           const char *text);

/* Likewise begins the stack of its block, if the line announces one. */
bool valgrind_open_block(DraftReport *draft, const char *text);

/* Notes the tool and the version, if the line is part of the banner. Says if it names the tool. */
bool valgrind_read_banner(ValgrindRun *run, const char *text);

/* The ValgrindTool bit for "Memcheck" or "memcheck"; 0 for another. */
unsigned valgrind_tool_named(const char *name);

/* As a rule spells it. */
const char *valgrind_tool_name(unsigned tool);

void valgrind_run_end(Parser *parser, const ValgrindRun *run);

extern const LineMark valgrind_text_marks[];
struct ValgrindText *valgrind_text_new(void);
void valgrind_text_read(Parser *parser, const LogLine *line, unsigned id);
void valgrind_text_finish(Parser *parser);

/* DraftReport *: the last few that were opened, the latest first. The caller frees the array. */
GPtrArray *valgrind_text_recent_drafts(const Parser *parser);

extern const LineMark valgrind_xml_marks[];
struct ValgrindXml *valgrind_xml_new(void);
bool valgrind_xml_read(Parser *parser, LogLine *line);
void valgrind_xml_finish(Parser *parser);
DraftReport *valgrind_xml_draft(const Parser *parser);

/* The rules that --gen-suppressions prints after each error, which have its mangled names. */
extern const LineMark generated_rule_marks[];
struct GeneratedRules *generated_rules_new(void);
bool generated_rule_read(Parser *parser, LogLine *line);
void generated_rules_finish(Parser *parser);

extern const LineMark cargo_valgrind_marks[];

/* ---- The sanitizers ---- */

extern const LineMark sanitizer_marks[];
struct SanitizerText *sanitizer_text_new(void);
bool sanitizer_frame_read(Parser *parser, LogLine *line);
void sanitizer_text_finish(Parser *parser);

/* The type of rule for a report, and how many of its stacks such a rule sees. */
typedef struct {
    const char *type, *title;
    unsigned stacks;
} SanitizerKind;

/* The tool of "AddressSanitizer"; TOOL_NONE for one that takes no rules. */
Tool sanitizer_named(const char *name);

/* Each is given the text that follows the tool's name, and may cut it and point into it. */
SanitizerKind sanitizer_kind(Tool tool, char *text);
SanitizerKind ubsan_kind(char *text);

extern const LineMark use_list_marks[];
struct UseLists *use_lists_new(void);
void use_lists_free(struct UseLists *lists);
void use_list_read_row(Parser *parser, const LogLine *line);
void use_lists_finish(Parser *parser);

/* ---- Test runners ---- */

extern const LineMark test_name_marks[], test_result_marks[];

/* Reads the output in a line of JSON, as Docker, Meson and `go test -json` save it. */
bool json_record_read(Parser *parser, const char *text);
struct TestNames *test_names_new(void);
void test_names_free(struct TestNames *names);
void test_names_start(Parser *parser);
void test_names_read_underline(Parser *parser, const LogLine *line);

/* The test that wrote the line; NULL if none is known. The caller frees. */
char *running_test(const Parser *parser);
