/*
 * A line is "[HOST:PID] PATH/FILE.c:LINE - FUNCTION() MESSAGE". Anything may come before it, such
 * as a time stamp, a tag, or output of the program that had no newline.
 */
#include "traces/import/lines.h"

#include "model/arithmetic.h"
#include "model/event.h"
#include "traces/support/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LOG_BYTES = 128 << 20
};

/* In a message, %d is an int, %u a 64-bit number, %p an address, and %s the rest of the line. */
static const struct line_form {
    const char *function, *message;
    enum line_kind kind;
} forms[] = {
    {"mca_memheap_base_reg", "register seg#%d: %p - %p %u bytes type=%p id=%p", LINE_REGISTER},
    {"mca_memheap_base_dereg", "deregistering segment#%d: %p - %p %u bytes", LINE_DEREGISTER},
    {"pack_local_mkeys", "found %d transports to %d", LINE_BLOCK},
    {"pack_local_mkeys", "seg#%d tr_id: %d mkey: base=%p len=%d data=%p", LINE_PACK},
    {"pack_local_mkeys", "seg#%d tr_id: %d mkey: base=%p len=%d key=%u", LINE_PACK},
    {"mca_memheap_modex_recv_all", "local keys packed into %d bytes, %d segments", LINE_PACKED_ALL},
    {"mca_memheap_modex_recv_all", "PE%d: segment%d already exists, mkey will be replaced",
     LINE_ROUTINE},
    {"unpack_remote_mkeys", "tr_id: %d mkey: base=%p len=%d data=%p", LINE_UNPACK},
    {"unpack_remote_mkeys", "tr_id: %d mkey: base=%p len=%d key=%u", LINE_UNPACK},
    {"memheap_attach_segment", "shared memory usage tr_id: %d va_base: %p len: %d key %s",
     LINE_ROUTINE},
    {"send_buffer", "message sent: dst=%d, rc=%d, %d bytes!", LINE_SENT},
    {"oshmem_mkey_recv_cb", "OOB request from PE: %d, size %d", LINE_RECEIVED},
    {"do_recv", "unpacking %d of %d", LINE_ROUTINE},
    {"do_recv", "*** RKEY REQ", LINE_IS_REQUEST},
    {"do_recv", "*** RKEY RESP", LINE_IS_REPLY},
    {"do_recv", "*** RKEY RESP FAIL", LINE_IS_REFUSAL},
    {"do_recv", "Unknown message type %s", LINE_IS_UNREADABLE},
    {"do_recv", "bad RKEY_REQ msg", LINE_IS_UNREADABLE},
    {"memheap_oob_get_mkeys", "failed to get rkey seg#%d pe=%d", LINE_REFUSED},
};

bool log_error(const struct log_file *log, int line, const char *format, ...)
{
    struct text why = {0};
    WITH_ARGUMENTS(format, text_vformat(&why, format, arguments));
    log->problem->located |= log->problem->status == STATUS_OK;
    problem_set(log->problem, STATUS_BAD_INPUT, "%s:%d: error: %s", log->path, line,
                text_string(&why));
    text_free(&why);
    return false;
}

/* ---- Matching. Each function gives what follows its part, or NULL; and NULL for NULL. ---- */

static const char *read_number(const char *at, int base, uint64_t most, uint64_t *number)
{
    if (!at || !(base == 16 ? isxdigit((unsigned char)*at) : isdigit((unsigned char)*at)))
        return NULL;
    char *end;
    errno = 0;
    *number = strtoull(at, &end, base);
    return errno == 0 && *number <= most ? end : NULL;
}

/* Open MPI often prints a "0x" of its own before that of %p. */
static const char *read_address(const char *at, uint64_t *address)
{
    const char *bare = string_after(at, "0x");
    *address = 0;
    if (string_after(bare ? bare : at, "(nil)"))
        return string_after(bare ? bare : at, "(nil)");
    return read_number(bare, 16, UINT64_MAX, address);
}

static const char *match(const char *at, const char *pattern, uint64_t *numbers)
{
    for (; at && *pattern; pattern++) {
        if (*pattern != '%')
            at = *at == *pattern ? at + 1 : NULL;
        else if (*++pattern == 's')
            at += strlen(at);
        else if (*pattern == 'p')
            at = read_address(at, numbers++);
        else
            at = read_number(at, 10, *pattern == 'd' ? INT32_MAX : UINT64_MAX, numbers++);
    }
    return at;
}

/* ---- One line ---- */

/* "[HOST:PID] ", or UCX's "[HOST:PID:THREAD:TID] ", where spaces pad a short pid. */
static const char *read_process(const char *bracket, struct log_line *line)
{
    uint64_t numbers[2] = {0}, pid = 0;
    line->host = bracket + 1;
    line->host_length = (int)strcspn(line->host, ":[] ");
    const char *at = match(line->host + line->host_length, ":%d", &pid);
    line->pid = (int)pid;
    return string_after(at, "] ") ? string_after(at, "] ")
                                  : match(at ? at + strspn(at, " ") : NULL, ":%d:%d] ", numbers);
}

/*
 * Gives what follows the last "[HOST:PID] " before Open MPI's own words, since a time stamp can
 * have the same shape. Notes the rank of the last tag "[JOB,RANK]<std...>" before it.
 */
static const char *find_process(const char *text, struct log_line *line)
{
    const char *rest = NULL, *words = strstr(text, "memheap");
    struct log_line seen = *line;
    for (const char *at = text; (at = strpbrk(at, "[,")) && !(rest && words && at > words); at++) {
        uint64_t rank;
        if (match(at, ",%d]<std", &rank))
            seen.rank = (int)rank;
        const char *after = *at == '[' ? read_process(at, &seen) : NULL;
        if (after) {
            rest = after;
            *line = seen;
        }
    }
    return rest;
}

/* Whether it is "[HOST:PID]" with the latest host, or the start of that, and no more. */
static bool is_stump(const char *text, const struct log_file *log)
{
    if (log->lines.count == 0 || *text != '[')
        return false;
    const struct log_line *earlier = &log->lines.items[log->lines.count - 1];
    size_t length = strlen(text + 1), host_length = (size_t)earlier->host_length + 1;
    return strncmp(text + 1, earlier->host, smaller(length, host_length)) == 0 &&
           (length <= host_length ||
            !text[1 + host_length + strspn(text + 1 + host_length, "0123456789]")]);
}

/* The form of the first function of the table that the text names as Open MPI does; or NULL. */
static const struct line_form *find_function(const char *text)
{
    for (const char *dash = text; (dash = strstr(dash, " - ")); dash++)
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            if (string_after(string_after(dash + 3, forms[i].function), "()"))
                return &forms[i];
    return NULL;
}

static bool word_has(const char *word, size_t length, const char *part)
{
    const char *found = strstr(word, part);
    return found && found < word + length;
}

enum verdict {
    VERDICT_FOREIGN,
    VERDICT_READ,
    VERDICT_READ_TO_A_NUMBER, /* only its newline shows that it is whole */
    VERDICT_DAMAGED
};

static enum verdict read_message(const char *at, struct log_line *line)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *end = match(string_after(string_after(at, forms[i].function), "() "),
                                forms[i].message, line->numbers);
        if (end && !*end) {
            line->kind = forms[i].kind;
            return isxdigit((unsigned char)end[-1]) ? VERDICT_READ_TO_A_NUMBER : VERDICT_READ;
        }
    }
    return VERDICT_DAMAGED;
}

/* Of the memheap's files, two tell of keys, and each of their lines must be understood. */
static enum verdict read_source_line(const char *path, bool is_complaint, struct log_line *line)
{
    size_t length = strcspn(path, " ");
    bool is_memheap = word_has(path, length, "/memheap") || string_after(path, "memheap_");
    if (!is_memheap)
        return !path[length] && *path == '.' ? VERDICT_DAMAGED : VERDICT_FOREIGN;
    const char *function = string_after(path + length, " - ");
    if (!function || !strstr(function, "() "))
        return VERDICT_DAMAGED;
    bool tells_of_keys = word_has(path, length, "memheap_base_mkey.c") ||
                         word_has(path, length, "memheap_base_register.c") || find_function(path);
    enum verdict verdict = read_message(function, line);
    return verdict == VERDICT_DAMAGED && (is_complaint || !tells_of_keys) ? VERDICT_FOREIGN
                                                                          : verdict;
}

static enum verdict read_line(const char *text, struct log_line *line)
{
    const char *rest = find_process(text, line);
    if (!rest)
        return find_function(text) ? VERDICT_DAMAGED : VERDICT_FOREIGN;
    const char *bracket = strrchr(rest, '(');
    if (match(rest, "Caught signal %d ", line->numbers) ||
        (string_after(rest, "Signal: ") && match(bracket, "(%d)", line->numbers))) {
        line->kind = LINE_SIGNAL;
        return VERDICT_READ;
    }
    const char *complaint = string_after(rest, "Error ") ? string_after(rest, "Error ")
                                                         : string_after(rest, "Warning ");
    enum verdict verdict = read_source_line(complaint ? complaint : rest, complaint, line);
    return verdict == VERDICT_FOREIGN && !complaint && find_function(text) ? VERDICT_DAMAGED
                                                                           : verdict;
}

/* ---- The file ---- */

static bool take_line(struct log_file *log, const char *start, size_t length, int number,
                      struct text *copy)
{
    bool is_ended = start[length] != '\0';
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    text_clear(copy);
    text_add_bytes(copy, start, length);
    struct log_line line = {.number = number, .rank = NONE};
    enum verdict verdict = read_line(text_string(copy), &line);
    if (verdict == VERDICT_DAMAGED || is_stump(text_string(copy), log) ||
        (verdict == VERDICT_READ_TO_A_NUMBER && !is_ended))
        return log_error(log, number, "%s:\n    %.400s",
                         is_ended ? "this line of Open MPI's is cut or garbled, or from a version "
                                    "that pgasim does not know"
                                  : "the log ends in the middle of this line",
                         text_string(copy));
    if (verdict != VERDICT_FOREIGN && line.kind != LINE_ROUTINE) {
        line.host = start + (line.host - copy->bytes);
        *ARRAY_PUSH(log->lines) = line;
    }
    return true;
}

static bool take_lines(struct log_file *log)
{
    struct text copy = {0};
    bool ok = true;
    int number = 1;
    char line_end = strchr(text_string(&log->text), '\n') ? '\n' : '\r';
    for (const char *at = text_string(&log->text); ok && *at;) {
        size_t length = strcspn(at, "\r\n");
        ok = length == 0 || take_line(log, at, length, number, &copy);
        at += length;
        number += *at == line_end;
        at += *at != '\0';
    }
    text_free(&copy);
    return ok;
}

int log_compare_hosts(const struct log_line *a, const struct log_line *b)
{
    return a->host_length != b->host_length ? a->host_length - b->host_length
                                            : memcmp(a->host, b->host, (size_t)a->host_length);
}

int log_compare_processes(const struct log_line *a, const struct log_line *b)
{
    int order = log_compare_hosts(a, b);
    return order ? order : a->pid - b->pid;
}

/* Lines that only a carriage return parts have one number, so their places in the text decide. */
static int compare_lines(const void *one, const void *other)
{
    const struct log_line *a = one, *b = other;
    int order = log_compare_processes(a, b);
    return order ? order : (int)(a->host - b->host);
}

/* Returns whether there were any. */
static bool blank_out_zero_bytes(struct text *text)
{
    bool found = false;
    for (size_t i = 0; i < text->length; i++) {
        if (text->bytes[i] == '\0') {
            text->bytes[i] = ' ';
            found = true;
        }
    }
    return found;
}

bool log_read(struct log_file *log, const char *path, struct problem *problem)
{
    *log = (struct log_file){.path = path, .problem = problem};
    if (!file_read(path, MAX_LOG_BYTES, &log->text, problem))
        return false;
    bool is_binary = blank_out_zero_bytes(&log->text);
    if (!take_lines(log))
        return false;
    for (size_t i = 0; i < log->lines.count; i++) {
        if (log->lines.items[i].kind == LINE_REGISTER) {
            ARRAY_SORT(log->lines, compare_lines);
            return true;
        }
    }
    if (is_binary)
        return problem_set(
            problem, STATUS_BAD_INPUT,
            "'%s' is not plain text; if it is compressed or UTF-16, save it as UTF-8", path);
    return problem_set(
        problem, STATUS_BAD_INPUT,
        "'%s' has no line in which Open MPI registers a segment. Give oshrun the option "
        "`--mca memheap_base_verbose 5`, and save its stderr from the start, as with `2> %s`",
        path, path_name(path));
}

void log_free(struct log_file *log)
{
    text_free(&log->text);
    free(log->lines.items);
}
