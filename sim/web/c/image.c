/*
 * Reads the image that link.js writes. Each line is a record: a keyword, numbers, and perhaps
 * ":TEXT". The table at the end says what the numbers are.
 */
#include "model/arithmetic.h"
#include "model/table.h"
#include "sim/program/guest/guest.h"
#include "sim/web/c/bytecode.h"

/* No memory lies behind the guard or the code: they are only ranges of offsets. */
#define GUARD_BYTES ((uint64_t)1 << 20)

struct image_record {
    struct image *image;
    struct bytecode *bytecode;
    ARRAY(int64_t) numbers;
    char *text;
};

#define NUMBER(index) (record->numbers.items[index])

/* ---- Types and variables ---- */

static struct data_type *type_at(const struct image_record *record, int64_t number)
{
    return number < 0 ? NULL : record->image->declarations.types.items[number];
}

static void read_type(struct image_record *record)
{
    struct data_type *type = *ARRAY_PUSH(record->image->declarations.types) =
        alloc_zeroed(1, sizeof *type);
    while (strcmp(type_kind_names[type->kind], record->text) != 0)
        type->kind++;
}

static void read_shape(struct image_record *record)
{
    struct data_type *type = type_at(record, NUMBER(0));
    type->name = *record->text ? alloc_string(record->text) : NULL;
    type->size_bytes = (uint64_t)NUMBER(1);
    type->element = type_at(record, NUMBER(2));
}

static void read_member(struct image_record *record)
{
    *ARRAY_PUSH(type_at(record, NUMBER(0))->members) = (struct type_member){
        alloc_string(record->text), (uint64_t)NUMBER(1), type_at(record, NUMBER(2))};
}

static void read_layout(struct image_record *record)
{
    struct image *image = record->image;
    uint64_t writable = (uint64_t)NUMBER(0), end = (uint64_t)NUMBER(1);
    image->statics = (struct image_range){0, end};
    image->writable = (struct image_range){writable, end - writable};
    image->guard = (struct image_range){end, GUARD_BYTES};
    image->code.offset = end + GUARD_BYTES;
}

static void read_data(struct image_record *record)
{
    *ARRAY_PUSH(record->bytecode->data) = (struct initial_value){
        (uint32_t)NUMBER(0), (uint32_t)NUMBER(1), {(uint64_t)NUMBER(2), NUMBER(3)}};
}

static void read_variable(struct image_record *record)
{
    const struct data_type *type = type_at(record, NUMBER(2));
    *ARRAY_PUSH(record->image->variables) = (struct variable){
        {(uint64_t)NUMBER(0), (uint64_t)NUMBER(1)}, alloc_string(record->text), type};
    if (type)
        *ARRAY_PUSH(record->image->declarations.list) = (struct declaration){
            alloc_string(record->text), type, .base = BASE_IMAGE, .offset = NUMBER(0)};
}

static void read_local(struct image_record *record)
{
    const struct data_type *type = type_at(record, NUMBER(0));
    uint64_t code = record->image->code.offset;
    if (type && type_holds_pointers(type))
        *ARRAY_PUSH(record->image->declarations.list) =
            (struct declaration){alloc_string(record->text),
                                 type,
                                 (int)NUMBER(1),
                                 NUMBER(2) ? BASE_REGISTERS : BASE_FRAME_POINTER,
                                 NUMBER(3),
                                 code + (uint64_t)NUMBER(4),
                                 code + (uint64_t)NUMBER(5)};
}

/* ---- Code ---- */

static void read_file(struct image_record *record)
{
    *ARRAY_PUSH(record->image->lines.files) =
        (struct line_file){alloc_string(record->text), alloc_string(record->text)};
}

static void read_line(struct image_record *record)
{
    struct image *image = record->image;
    site_t site = NUMBER(1) > 0 ? SITE(image->lines.first_file + NUMBER(0), NUMBER(1)) : 0;
    *ARRAY_PUSH(image->lines.rows) =
        (struct line_row){image->code.offset + image->code.size_bytes, site, 0};
}

static void read_constant(struct image_record *record)
{
    *ARRAY_PUSH(record->bytecode->constants) = (struct literal){(uint64_t)NUMBER(0), NUMBER(1)};
}

static void read_function(struct image_record *record)
{
    *ARRAY_PUSH(record->bytecode->routines) = (struct routine){
        (uint32_t)NUMBER(0), (uint32_t)NUMBER(1), (uint32_t)NUMBER(2), (uint32_t)NUMBER(3), {0}};
}

static void read_import(struct image_record *record)
{
    const char *name = strsep(&record->text, " ");
    *ARRAY_PUSH(record->bytecode->routines) = (struct routine){.foreign = foreign_find(name)};
    *ARRAY_PUSH(record->image->imports) = (struct import){.name = name, .is_function = true};
}

static struct number_list keep_numbers(struct image_record *record, size_t first)
{
    struct number_list list = {record->bytecode->numbers.count, record->numbers.count - first};
    for (size_t i = first; i < record->numbers.count; i++)
        *ARRAY_PUSH(record->bytecode->numbers) = (int32_t)NUMBER(i);
    return list;
}

static void read_instruction(struct image_record *record)
{
#define AS_NAME_OF_OPERATION(name) #name,
    static const char *const names[] = {OPERATIONS(AS_NAME_OF_OPERATION)};
    struct bytecode_op instruction = {.bits = (uint8_t)NUMBER(0),
                                      .result = (int32_t)NUMBER(1),
                                      .detail = (int32_t)NUMBER(2),
                                      .x = record->numbers.count > 3 ? (int32_t)NUMBER(3) : 0,
                                      .y = record->numbers.count > 4 ? (int32_t)NUMBER(4) : 0,
                                      .operands = keep_numbers(record, 3)};
    while (strcmp(names[instruction.opcode], record->text) != 0)
        instruction.opcode++;
    *ARRAY_PUSH(record->bytecode->code) = instruction;
    record->image->code.size_bytes++;
}

static void read_live(struct image_record *record)
{
    struct bytecode_op *last = &record->bytecode->code.items[record->bytecode->code.count - 1];
    last->live = keep_numbers(record, 0);
    last->has_live = true;
}

static void read_constructor(struct image_record *record)
{
    *ARRAY_PUSH(record->bytecode->constructors) = (uint64_t)NUMBER(0);
}

static void read_destructor(struct image_record *record)
{
    *ARRAY_PUSH(record->bytecode->destructors) = (uint64_t)NUMBER(0);
}

static void read_main(struct image_record *record)
{
    record->bytecode->main = (uint64_t)NUMBER(0);
    record->image->main_offset =
        record->image->code.offset + record->bytecode->routines.items[NUMBER(0) - CODE_TAG].entry;
}

/* ---- The whole ---- */

static const struct {
    const char *keyword;
    void (*read)(struct image_record *record);
} kinds[] = {
    {"do", read_instruction},    /* bits, result, detail, operands... :operation */
    {"live", read_live},         /* registers..., for the instruction before */
    {"line", read_line},         /* file, line, for the instructions after */
    {"data", read_data},         /* offset, size, bits, whether it is a pointer */
    {"constant", read_constant}, /* bits, whether it is a pointer */
    {"function", read_function}, /* entry, parameters, registers, size of its frame */
    {"import", read_import},     /* :name FILE:LINE; numbered after the functions */
    {"file", read_file},         /* :name */
    {"type", read_type},         /* :kind */
    {"shape", read_shape},       /* type, size, element :name */
    {"member", read_member},     /* struct, offset, type :name */
    {"layout", read_layout},     /* the end of the constants, and of all variables */
    {"variable", read_variable}, /* offset, size, type :name */
    {"local", read_local}, /* type, line, whether in a register, place, first and last code :name */
    {"constructor", read_constructor},
    {"destructor", read_destructor},
    {"main", read_main},
};

static void read_record(struct image_record *record, char *line)
{
    char *keyword = strsep(&line, " ");
    record->numbers.count = 0;
    while (line && *line != ':')
        *ARRAY_PUSH(record->numbers) = (int64_t)strtoull(strsep(&line, " "), NULL, 10);
    record->text = line ? line + 1 : "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].keyword, keyword) == 0)
            kinds[i].read(record);
}

bool image_read(struct image *image, const char *name, int first_file, struct problem *problem)
{
    if (!string_starts_with(text_string(&image->file), "bytecode\n"))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' was built for the native pgasim; the playground needs the sources",
                           name);
    image->bytecode = alloc_zeroed(1, sizeof *image->bytecode);
    image->lines.first_file = first_file;
    image->is_from_clang = true;
    struct image_record record = {image, image->bytecode, .text = ""};
    for (char *rest = image->file.bytes; rest;)
        read_record(&record, strsep(&rest, "\n"));
    free(record.numbers.items);
    return true;
}

void bytecode_free(struct bytecode *bytecode)
{
    if (!bytecode)
        return;
    free(bytecode->code.items);
    free(bytecode->numbers.items);
    free(bytecode->routines.items);
    free(bytecode->constants.items);
    free(bytecode->data.items);
    free(bytecode->constructors.items);
    free(bytecode->destructors.items);
    free(bytecode);
}

uint64_t image_digest(const struct image *image)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < image->file.length; i++)
        sum = mix_bits(sum + (uint8_t)image->file.bytes[i] + 1);
    return sum;
}
