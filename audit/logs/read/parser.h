/*
 * Reads one log, a line at a time. Anything may stand before a runtime's text on a line, and
 * between its lines. Each reader below says whether the line was its own, and may write into it.
 */
#pragma once

#include "../store.h"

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
    LoggedReport *head; /* without frames; NULL if no report is open */
    GArray *frames;     /* DraftFrame */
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
    const char *path; /* from logs_string() */
    uint64_t line;
    bool is_partial;      /* the file ends in this line, which may have lost its end */
    unsigned tangled;     /* stacks that were mixed with another process's beyond telling apart */
    const char *cut_list; /* the list of used rules that the log breaks off in; may be NULL */

    struct ValgrindText *valgrind;
    struct ValgrindXml *xml;
    struct GeneratedRule *generated;
    struct SanitizerText *sanitizer;
    struct UseLists *lists;
} Parser;

void parser_start(Parser *parser, Logs *logs, const char *path);
void parser_read_line(Parser *parser, char *line);

/* Keeps the reports that are still open, and frees all that the parser holds. */
void parser_finish(Parser *parser);

/* ---- Drafts ---- */

/* Keeps the draft's last report, and opens another. */
void draft_open(Parser *parser, DraftReport *draft, Tool tool, const char *type, const char *title);
void draft_add_frame(DraftReport *draft, const DraftFrame *frame);
void draft_discard(DraftReport *draft);
void draft_keep(Parser *parser, DraftReport *draft);

/* Keeps it, and frees what it holds. */
void draft_finish(Parser *parser, DraftReport *draft);

/* ---- Small pieces of lines ---- */

/* What follows the first `mark` in `text`; NULL if there is none. */
char *text_after(const char *text, const char *mark);

/* As strstr(), for a mark that is found only on lines with a colon; most lines have none. */
char *find_labelled(const char *line, const char *mark);

/* Digits, perhaps with commas between. No count is trusted beyond 48 bits, so sums cannot wrap. */
uint64_t read_count(const char *text);

/* Cuts ":LINE" and ":LINE:COLUMN" off a source path, and returns the line or 0. */
unsigned cut_line_number(char *source);

/* ---- Frames ---- */

/* "0x10A: grow (pool.c:7)", as follows "at " or "by ". */
bool read_valgrind_frame(Logs *logs, char *text, DraftFrame *frame);

/* What follows "#3 ". */
void read_sanitizer_frame(Logs *logs, char *text, DraftFrame *draft);

/* Cuts a last "(MODULE+0xOFFSET)", and any build id, off the text. False if there is none. */
bool read_sanitizer_module(Logs *logs, char *text, LogFrame *frame);

/* ---- Valgrind ---- */

/* Opens the draft if `text` is the first line of an error that a rule can hide. */
bool valgrind_open_report(Parser *parser, DraftReport *draft, ValgrindRun *run, const char *text);

/* Notes the tool and the version, if the line is part of the banner. Says if it names the tool. */
bool valgrind_read_banner(ValgrindRun *run, const char *text);

/* The ValgrindTool bit for "Memcheck" or "memcheck"; 0 for another. */
unsigned valgrind_tool_named(const char *name);

/* As a rule spells it. */
const char *valgrind_tool_name(unsigned tool);

void valgrind_run_end(Logs *logs, const ValgrindRun *run);

struct ValgrindText *valgrind_text_new(void);
bool valgrind_text_read(Parser *parser, char *line);
bool valgrind_use_read(Parser *parser, char *line);
void valgrind_text_finish(Parser *parser);

/* DraftReport *: the last few that were opened, the latest first. The caller frees the array. */
GPtrArray *valgrind_text_recent_drafts(const Parser *parser);

struct ValgrindXml *valgrind_xml_new(void);
bool valgrind_xml_read(Parser *parser, char *line);
void valgrind_xml_finish(Parser *parser);
DraftReport *valgrind_xml_draft(const Parser *parser);

/* The rules that --gen-suppressions prints after each error, which have its mangled names. */
struct GeneratedRule *generated_rule_new(void);
bool generated_rule_read(Parser *parser, char *line);
void generated_rule_finish(Parser *parser);

/* ---- The sanitizers ---- */

struct SanitizerText *sanitizer_text_new(void);
bool sanitizer_text_read(Parser *parser, char *line);
void sanitizer_text_finish(Parser *parser);

/* The type of rule for a report, and how many of its stacks such a rule sees. */
typedef struct {
    const char *type, *title;
    unsigned stacks;
} SanitizerKind;

/* Each is given the text that follows the tool's name, and may cut it and point into it. */
SanitizerKind asan_kind(char *text);
SanitizerKind tsan_kind(char *text);
SanitizerKind ubsan_kind(char *text);

struct UseLists *use_lists_new(void);
bool use_lists_read(Parser *parser, char *line);
void use_lists_finish(Parser *parser);
