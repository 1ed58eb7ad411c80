/* The address spaces of map.h, as a picture and as text. */
#include "viz/canvas/canvas.h"
#include "viz/memory/map.h"

#include <math.h>

enum {
    SPACE_WIDTH = 360,
    SPACE_GAP = 24,
    ARROW_GAP = 76, /* between the translation's two PEs */
    ADDRESS_WIDTH = 138,
    ROW_HEIGHT = 28,
    SEGMENT_GAP = 14,
    PADDING = 8,
    SUM_WIDTH = 190,
    MIN_WIDTH = 720
};

static const struct row_look {
    struct paint paint;
    struct font font;
} row_looks[] = {
    [MAP_SEGMENT] = {{.fill = PALE_BLUE, .border = GREY}, {15, INK, .bold = true}},
    [MAP_OBJECT] = {{.fill = WHITE, .border = GREY}, {.size = 15, .colour = INK}},
    [MAP_OPERAND] = {{PALE_ORANGE, ORANGE, .style = "bold"}, {15, INK, .bold = true}},
    [MAP_REMARK] = {{.fill = PAPER, .border = GREY}, {.size = 13, .colour = GREY}},
    [MAP_PRIVATE] = {{MIST, GREY, .style = "dashed"}, {15, GREY, .bold = true}},
};

static void draw_row(struct canvas *canvas, const struct map_row *row, struct area box)
{
    const struct row_look *look = &row_looks[row->kind];
    struct font mono = {14, look->font.colour, look->font.bold, true};
    double middle = (box.top + box.bottom) / 2;
    canvas_shape(canvas, box, look->paint);
    canvas_paragraph(canvas,
                     (struct label){row->address.text,
                                    mono,
                                    {box.left + ADDRESS_WIDTH, middle - font_line_height(mono) / 2},
                                    .alignment = ALIGN_RIGHT},
                     ADDRESS_WIDTH - 2, 1);
    canvas_paragraph(canvas,
                     (struct label){.text = text_string(&row->words),
                                    .font = look->font,
                                    .at = {box.left + ADDRESS_WIDTH + 2 * PADDING,
                                           middle - font_line_height(look->font) / 2}},
                     SPACE_WIDTH - ADDRESS_WIDTH - 2 * PADDING, 1);
}

/* Returns the box of the translation's object, or else of its segment, or else of the heading. */
static struct area draw_space(struct canvas *canvas, const struct address_space *space,
                              int64_t segment, struct point corner)
{
    struct phrase name = format_phrase("PE %d", space->pe);
    struct area box = {corner.x, corner.y, corner.x + SPACE_WIDTH, corner.y + 32};
    struct area operand = box;
    canvas_shape(canvas, box, (struct paint){.fill = INK, .style = "rounded"});
    canvas_label(canvas, (struct label){name.text,
                                        {17, WHITE, .bold = true},
                                        {corner.x + SPACE_WIDTH / 2.0, corner.y + 4},
                                        .alignment = ALIGN_CENTRE});
    FOR_EACH (const struct map_row, row, space->rows) {
        bool starts_block = row->kind == MAP_SEGMENT || row->kind == MAP_PRIVATE;
        box.top = box.bottom + (starts_block ? SEGMENT_GAP : 0);
        box.bottom = box.top + ROW_HEIGHT;
        draw_row(canvas, row, box);
        if (row->kind == MAP_OPERAND || (row->kind == MAP_SEGMENT && row->segment == segment))
            operand = box;
    }
    return operand;
}

static void draw_arrow(struct canvas *canvas, const struct translation *translation,
                       const struct area operands[2])
{
    struct point left = {operands[0].right + 3, (operands[0].top + operands[0].bottom) / 2};
    struct point right = {operands[1].left - 3, (operands[1].top + operands[1].bottom) / 2};
    struct point from = translation->pe < translation->peer ? left : right;
    struct point to = translation->pe < translation->peer ? right : left;
    struct pen pen = {ORANGE, 3, NULL, "normal"};
    if (translation->misses) {
        pen = (struct pen){RED, 3, "dashed", "tee"};
        to = point_between(from, to, 0.8);
        canvas_label(canvas, (struct label){"misses",
                                            {14, RED, .bold = true},
                                            {(left.x + right.x) / 2, fmin(from.y, to.y) - 28},
                                            .alignment = ALIGN_CENTRE});
    }
    canvas_line(canvas, from, to, pen);
}

static void draw_sum(struct canvas *canvas, const struct translation *translation, double y,
                     double right)
{
    struct label label = {.text = text_string(&translation->heading),
                          .font = {17, INK, .bold = true},
                          .at = {CANVAS_MARGIN, y}};
    y = canvas_paragraph(canvas, label, right - CANVAS_MARGIN, 2).bottom + PADDING;
    const double sum_right = CANVAS_MARGIN + SUM_WIDTH;
    for (int i = 0; i < TRANSLATION_STEPS; i++) {
        const struct translation_step *step = &translation->steps[i];
        bool is_result = *step->sign == '=';
        struct font mono = {16, INK, i + 1 == TRANSLATION_STEPS, true};
        if (is_result)
            canvas_line(canvas, (struct point){CANVAS_MARGIN, y - 2},
                        (struct point){sum_right, y - 2}, (struct pen){.colour = GREY, .width = 1});
        canvas_label(canvas, (struct label){step->sign, mono, .at = {CANVAS_MARGIN, y}});
        canvas_paragraph(
            canvas,
            (struct label){
                format_address(step->value).text, mono, {sum_right, y}, .alignment = ALIGN_RIGHT},
            SUM_WIDTH - 12, 1);
        label = (struct label){.text = text_string(&step->meaning),
                               .font = {15, INK, .bold = mono.bold},
                               .at = {sum_right + 2 * PADDING, y}};
        canvas_paragraph(canvas, label, right - label.at.x, 1);
        y += ROW_HEIGHT - 2;
    }
    label = (struct label){.text = text_string(&translation->verdict),
                           .font = {15, RED, .bold = true},
                           .at = {CANVAS_MARGIN, y + PADDING}};
    canvas_paragraph(canvas, label, right - CANVAS_MARGIN, 2);
}

void memory_draw(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct memory_map map = memory_map_read(trace, options);
    const struct translation *translation = &map.translation;
    bool has_arrow = translation->exists && translation->pe != translation->peer;
    struct canvas canvas = {0};
    double right = fmax(MIN_WIDTH, (double)map.spaces.count * (SPACE_WIDTH + SPACE_GAP));
    struct point corner = {CANVAS_MARGIN,
                           canvas_heading(&canvas, map.title, text_string(&map.subtitle), right)};
    struct area operands[2] = {0};
    for (size_t i = 0; i < map.spaces.count; i++) {
        struct area operand =
            draw_space(&canvas, &map.spaces.items[i], translation->operand.segment, corner);
        if (i < 2)
            operands[i] = operand;
        corner.x += SPACE_WIDTH + (i == 0 && has_arrow ? ARROW_GAP : SPACE_GAP);
    }
    if (has_arrow)
        draw_arrow(&canvas, translation, operands);
    if (translation->exists)
        draw_sum(&canvas, translation, canvas.extent.y + CANVAS_MARGIN, right);
    canvas_finish(&canvas, dot);
    memory_map_free(&map);
}

void memory_write(struct trace *trace, const struct view_options *options, struct text *text)
{
    struct memory_map map = memory_map_read(trace, options);
    const struct translation *translation = &map.translation;
    text_format(text, "%s\n%s\n", map.title, text_string(&map.subtitle));
    FOR_EACH (const struct address_space, space, map.spaces) {
        text_format(text, "\nPE %d\n", space->pe);
        FOR_EACH (const struct map_row, row, space->rows) {
            bool is_inside = row->kind != MAP_SEGMENT && row->kind != MAP_PRIVATE;
            text_format(text, "  %16s  %s%s\n", row->address.text, is_inside ? "  " : "",
                        text_string(&row->words));
        }
    }
    if (translation->exists)
        text_format(text, "\n%s\n", text_string(&translation->heading));
    for (int i = 0; translation->exists && i < TRANSLATION_STEPS; i++) {
        const struct translation_step *step = &translation->steps[i];
        text_format(text, "%2s%16s  %s\n", step->sign, format_address(step->value).text,
                    text_string(&step->meaning));
    }
    if (translation->verdict.length > 0)
        text_format(text, "%s\n", text_string(&translation->verdict));
    memory_map_free(&map);
}
