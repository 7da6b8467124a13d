/*
 * Reads logs, a line at a time. Anything may stand before a runtime's text on a line (see line.h),
 * and between its lines. A reader says whether the line was its own, and may then write into it.
 */
#pragma once

#include "../store.h"
#include "line.h"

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
    GArray *frames;       /* DraftFrame; there while it is open */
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

typedef struct Parser Parser;

/* Text by which a reader knows a line, wherever it stands. */
typedef struct {
    const char *text;
    bool (*read)(Parser *parser); /* with the line parted there */
    const char *closing;          /* what must follow the name of a test; may be NULL */
    Tool tool;                    /* whose report a line within one must belong to */
} LineMark;

/* Knows one format. Any function may be NULL. */
typedef struct {
    const LineMark *marks; /* they end in one without text */
    void (*start)(Parser *parser);
    bool (*read)(Parser *parser); /* is offered each line before any marks are sought */
    void (*finish)(Parser *parser);
} LogReader;

extern const LogReader test_name_reader, test_result_reader, generated_rule_reader,
    valgrind_text_reader, valgrind_xml_reader, cargo_valgrind_reader, sanitizer_reader,
    use_list_reader;

/* Of one log. */
struct Parser {
    Logs *logs;
    LoggedJob *job;
    uint64_t sightings_before; /* those of the Logs, when it began */
    LogLine line;
    const LineMark *mark; /* at which the line is parted */
    GPtrArray *found;     /* scratch: the marks that the line has */
    uint64_t line_number;
    uint64_t unpacked_lines;   /* are counted in `line_number`, but stand within one line of it */
    bool is_partial;           /* the log ends in this line, which may have lost its end */
    bool is_escaped;           /* it is a test runner's XML */
    const char *cut_list;      /* the list of used rules that the log breaks off in; may be NULL */
    uint64_t kept[TOOL_COUNT]; /* reports, in the units that a sanitizer counts: leaks by blocks */

    /* The readers' own. */
    struct TestNames *tests;
    struct GeneratedRules *generated;
    struct ValgrindText *valgrind;
    struct ValgrindXml *xml;
    DraftReport reprinted; /* by cargo-valgrind */
    struct SanitizerText *sanitizer;
    struct UseLists *lists;
};

void parser_start(Parser *parser, Logs *logs, const char *path);
void parser_read_line(Parser *parser, char *text);

/* Keeps the reports that are still open. `is_whole`: the log could be read to its end. */
void parser_finish(Parser *parser, bool is_whole);

/* ---- Drafts (draft.c) ---- */

/* Keeps the draft's last report, and opens another. */
void draft_open(Parser *parser, DraftReport *draft, Tool tool, const char *type, const char *title);
void draft_add_frame(DraftReport *draft, const DraftFrame *frame);

/* The frames to come are those of the block. False if it has such a stack, or none of its own. */
bool draft_begin_block(DraftReport *draft, BlockEvent event);

/* Each closes the draft, if it is open. */
void draft_discard(DraftReport *draft);
void draft_keep(Parser *parser, DraftReport *draft);

/* ---- Frames ---- */

/* "grow (pool.c:7)", as Valgrind prints it after a frame's address. */
DraftFrame read_valgrind_frame(Logs *logs, uint64_t address, char *name);

/* Cuts off the "+13" that --sym-offsets=yes adds to a name, and that rules do not see. */
char *cut_symbol_offset(char *name);

/* What follows "#3 ". */
DraftFrame read_sanitizer_frame(Logs *logs, char *text);

/* Cuts a last "(MODULE+0xOFFSET)", and any build id, off the text. False if there is none. */
bool read_sanitizer_module(Logs *logs, char *text, LogFrame *frame);

/* ---- Valgrind ---- */

/* What a line is, if a stack follows it. */
typedef enum {
    HEAD_OF_ERROR,
    HEAD_OF_NO_ERROR, /* such as where a thread was created */
    HEAD_UNKNOWN,
} ValgrindHead;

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

void valgrind_run_end(Parser *parser, const ValgrindRun *run);

/* A line that has the id of a process. */
void valgrind_text_read(Parser *parser, unsigned id);

/* Appends DraftReport *: the last few that were opened, the latest first. */
void valgrind_text_recent_drafts(const Parser *parser, GPtrArray *drafts);
DraftReport *valgrind_xml_draft(const Parser *parser);

/* ---- The sanitizers ---- */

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

/* A line that no other reader has taken. */
void use_list_read_row(Parser *parser);

/* ---- Test runners ---- */

/* Reads the output in a line of JSON, as Docker, Meson and `go test -json` save it. */
bool json_record_read(Parser *parser, const char *text);

/* The test that wrote the line; NULL if none is known. The caller frees. */
char *running_test(const Parser *parser);
