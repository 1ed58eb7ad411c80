/* The counts of tally.h, as a picture and as text. */
#include "viz/canvas/legend.h"
#include "viz/traffic/tally.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    MAX_DRAWN_SIDE = 64,
    MAX_WRITTEN_SIDE = 16,
    MAX_ITEMIZED_SIDE = 4, /* cells are then large enough to list the kinds */
    MATRIX_LEFT = CANVAS_MARGIN + 76,
    SIDE_WIDTH = 330,
    BAR_WIDTH = 170,
    SHADE_COUNT = 5
};

static const char *const shades[SHADE_COUNT] = {"#bcdcf0", "#8cc0e3", "#559fcf", BLUE, "#003a5e"};
static const struct font heading_font = {15, INK, .bold = true};
static const struct font plain_font = {.size = 13, .colour = INK};

struct matrix {
    struct canvas *canvas;
    const struct tally *tally;
    struct point corner;
    double cell_size;
    uint64_t limits[SHADE_COUNT]; /* the most messages that each shade stands for */
    bool used[SHADE_COUNT];
};

static struct phrase format_number(uint64_t count)
{
    return format_phrase("%" PRIu64, count);
}

static struct phrase name_group(const struct tally *tally, size_t index)
{
    return format_number((uint64_t)tally->pes.items[index * tally->group_size]);
}

/* The shades go by ratio, so that a hot spot does not wash out everything else. */
static void choose_shades(struct matrix *matrix)
{
    uint64_t most = 1 << SHADE_COUNT;
    for (size_t i = 0; i < matrix->tally->side * matrix->tally->side; i++)
        if (matrix->tally->cells[i].total.messages > most)
            most = matrix->tally->cells[i].total.messages;
    for (int shade = 0; shade < SHADE_COUNT; shade++)
        matrix->limits[shade] = (uint64_t)(pow((double)most, (shade + 1.0) / SHADE_COUNT) + 1e-6);
    matrix->limits[SHADE_COUNT - 1] = most;
}

static void itemize(const struct matrix *matrix, const struct traffic_cell *cell,
                    struct label label)
{
    struct text lines = {0};
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++)
        if (cell->messages[kind] > 0)
            text_format(&lines, "%" PRIu64 " %s\n", cell->messages[kind], appearances[kind].brief);
    label.text = text_string(&lines);
    label.font = (struct font){.size = 13, .colour = label.font.colour};
    canvas_paragraph(matrix->canvas, label, matrix->cell_size - 4, TRAFFIC_KINDS);
    text_free(&lines);
}

static void draw_cell(struct matrix *matrix, size_t row, size_t column)
{
    const struct traffic_cell *cell = &matrix->tally->cells[row * matrix->tally->side + column];
    if (cell->total.messages == 0)
        return;
    int shade = 0;
    while (cell->total.messages > matrix->limits[shade])
        shade++;
    matrix->used[shade] = true;
    double size = matrix->cell_size;
    struct point centre = {matrix->corner.x + ((double)column + 0.5) * size,
                           matrix->corner.y + ((double)row + 0.5) * size};
    canvas_shape(matrix->canvas, area_around(centre, size / 2, size / 2),
                 (struct paint){.fill = shades[shade], .border = size > 12 ? MIST : NULL});

    struct phrase count = format_number(cell->total.messages);
    bool is_itemized = matrix->tally->side <= MAX_ITEMIZED_SIDE;
    struct label label = {count.text,
                          {is_itemized ? 22 : fmin(16, floor(size / 2.8)), shade >= 3 ? WHITE : INK,
                           .bold = is_itemized},
                          .alignment = ALIGN_CENTRE};
    int kind_count = 0;
    for (int kind = 0; is_itemized && kind < TRAFFIC_KINDS; kind++)
        kind_count += cell->messages[kind] > 0;
    double height = font_line_height(label.font) + kind_count * font_line_height(plain_font);
    label.at = (struct point){centre.x, centre.y - height / 2};
    if (label.font.size < 9 || font_width(label.font, count.text) > size - 1)
        return;
    label.at.y = canvas_label(matrix->canvas, label).bottom;
    if (is_itemized)
        itemize(matrix, cell, label);
}

static void draw_axes(const struct matrix *matrix)
{
    const struct tally *tally = matrix->tally;
    struct point corner = matrix->corner;
    double extent = matrix->cell_size * (double)tally->side;
    struct label label = {.font = {.size = tally->side <= 8 ? 16 : 13, .colour = INK}};
    size_t stride = 1;
    while (matrix->cell_size * (double)stride <
           font_width(label.font, name_group(tally, tally->side - 1).text) + 10)
        stride *= 2;
    for (size_t i = 0; i < tally->side; i += stride) {
        double edge = matrix->cell_size * (double)i;
        double middle = edge + matrix->cell_size / 2;
        struct pen grid = {.colour = MIST, .width = 1};
        canvas_line(matrix->canvas, (struct point){corner.x + edge, corner.y},
                    (struct point){corner.x + edge, corner.y + extent}, grid);
        canvas_line(matrix->canvas, (struct point){corner.x, corner.y + edge},
                    (struct point){corner.x + extent, corner.y + edge}, grid);
        struct phrase name = name_group(tally, i);
        canvas_label(matrix->canvas, (struct label){name.text,
                                                    label.font,
                                                    {corner.x + middle, corner.y - 26},
                                                    .alignment = ALIGN_CENTRE});
        canvas_label(
            matrix->canvas,
            (struct label){name.text,
                           label.font,
                           {corner.x - 8, corner.y + middle - font_line_height(label.font) / 2},
                           .alignment = ALIGN_RIGHT});
    }
    canvas_label(matrix->canvas, (struct label){"to PE",
                                                heading_font,
                                                {corner.x + extent / 2, corner.y - 50},
                                                .alignment = ALIGN_CENTRE});
    canvas_label(matrix->canvas, (struct label){"from PE",
                                                heading_font,
                                                {corner.x - 8, corner.y - 50},
                                                .alignment = ALIGN_RIGHT});
}

static void draw_legend(const struct matrix *matrix, double top, double right)
{
    struct legend legend = {matrix->canvas, {CANVAS_MARGIN, top}, right};
    struct text words = {0};
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        uint64_t least = shade > 0 ? matrix->limits[shade - 1] + 1 : 1;
        if (!matrix->used[shade])
            continue;
        text_clear(&words);
        text_format(&words, "%" PRIu64, least);
        if (least < matrix->limits[shade])
            text_format(&words, " to %" PRIu64, matrix->limits[shade]);
        legend_add(&legend, NULL, &(struct paint){.fill = shades[shade]}, words.bytes);
    }
    text_clear(&words);
    text_add(&words, "Messages in a cell.");
    if (matrix->tally->group_size > 1)
        text_format(&words, " A cell is %zu senders by %zu receivers; --pes zooms in.",
                    matrix->tally->group_size, matrix->tally->group_size);
    canvas_label(matrix->canvas, (struct label){words.bytes,
                                                {.size = 13, .colour = GREY},
                                                .at = {CANVAS_MARGIN, legend_bottom(&legend)}});
    text_free(&words);
}

/* Returns the y below them. */
static double draw_kinds(struct canvas *canvas, const struct tally *tally, struct point at)
{
    at.y = canvas_label(canvas, (struct label){"By kind", heading_font, .at = at}).bottom + 6;
    uint64_t most = 1;
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++)
        most = tally->kinds[kind].messages > most ? tally->kinds[kind].messages : most;
    struct text words = {0};
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++) {
        struct load load = tally->kinds[kind];
        if (load.messages == 0)
            continue;
        at.y = canvas_label(canvas, (struct label){appearances[kind].meaning, plain_font, .at = at})
                   .bottom;
        double right = at.x + fmax(2, BAR_WIDTH * (double)load.messages / (double)most);
        canvas_shape(canvas, (struct area){at.x, at.y + 2, right, at.y + 15},
                     (struct paint){.fill = appearances[kind].ink});
        text_clear(&words);
        text_format(&words, "%" PRIu64 " (%s)", load.messages, format_size(load.bytes).text);
        at.y =
            canvas_label(canvas, (struct label){words.bytes, plain_font, .at = {right + 6, at.y}})
                .bottom +
            7;
    }
    text_free(&words);
    return at.y;
}

static void list_busiest(struct text *text, const struct tally *tally, const char *indent)
{
    for (size_t i = 0; i < BUSIEST_PAIRS && tally->busiest[i].load.messages > 0; i++) {
        struct pair pair = tally->busiest[i];
        text_format(text, "%sPE %d to PE %d: %" PRIu64 " (%s)\n", indent, pair.src, pair.dst,
                    pair.load.messages, format_size(pair.load.bytes).text);
    }
}

static void draw_busiest(struct canvas *canvas, const struct tally *tally, struct point at)
{
    struct text lines = {0};
    list_busiest(&lines, tally, "");
    at.y = canvas_label(canvas, (struct label){"Busiest", heading_font, .at = at}).bottom + 6;
    canvas_paragraph(canvas, (struct label){text_string(&lines), plain_font, .at = at}, SIDE_WIDTH,
                     BUSIEST_PAIRS + 1);
    text_free(&lines);
}

static void draw_tally(struct canvas *canvas, const struct tally *tally)
{
    double cell_size = tally->side <= MAX_ITEMIZED_SIDE ? 150 : floor(576 / (double)tally->side);
    double extent = cell_size * (double)tally->side;
    double side_x = MATRIX_LEFT + extent + 40;
    double top = canvas_heading(canvas, tally->title, text_string(&tally->subtitle),
                                fmax(side_x + SIDE_WIDTH, 820));
    struct matrix matrix = {canvas, tally, {MATRIX_LEFT, top + 50}, .cell_size = cell_size};
    choose_shades(&matrix);
    struct area frame = {MATRIX_LEFT, top + 50, MATRIX_LEFT + extent, top + 50 + extent};
    canvas_shape(canvas, frame, (struct paint){.fill = "#fbfcfd", .border = MIST});
    draw_axes(&matrix);
    for (size_t row = 0; row < tally->side; row++)
        for (size_t column = 0; column < tally->side; column++)
            draw_cell(&matrix, row, column);
    if (tally->total.messages == 0)
        return;
    double y = draw_kinds(canvas, tally, (struct point){side_x, top});
    if (tally->side <= MAX_ITEMIZED_SIDE)
        return;
    draw_busiest(canvas, tally, (struct point){side_x, y + 14});
    draw_legend(&matrix, canvas->extent.y + 14, side_x + SIDE_WIDTH);
}

void traffic_draw(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct tally tally = tally_read(trace, options, MAX_DRAWN_SIDE);
    struct canvas canvas = {0};
    if (tally.side > 0)
        draw_tally(&canvas, &tally);
    canvas_finish(&canvas, dot);
    tally_free(&tally);
}

static void write_matrix(struct text *text, const struct tally *tally)
{
    int width = 3;
    for (size_t i = 0; i < tally->side * tally->side; i++) {
        int needed = snprintf(NULL, 0, "%" PRIu64, tally->cells[i].total.messages);
        int named = snprintf(NULL, 0, "%s", name_group(tally, i % tally->side).text);
        width = (int)fmax(width, fmax(needed, named));
    }
    text_add(text, "\nfrom\\to");
    for (size_t column = 0; column < tally->side; column++)
        text_format(text, " %*s", width, name_group(tally, column).text);
    for (size_t row = 0; row < tally->side; row++) {
        text_format(text, "\n%7s", name_group(tally, row).text);
        for (size_t column = 0; column < tally->side; column++) {
            uint64_t count = tally->cells[row * tally->side + column].total.messages;
            text_format(text, " %*s", width, count > 0 ? format_number(count).text : ".");
        }
    }
    text_add(text, "\n");
    if (tally->group_size > 1)
        text_format(text, "A row or column is %zu PEs; --pes zooms in.\n", tally->group_size);
}

void traffic_write(struct trace *trace, const struct view_options *options, struct text *text)
{
    struct tally tally = tally_read(trace, options, MAX_WRITTEN_SIDE);
    text_format(text, "%s\n%s\n", tally.title, text_string(&tally.subtitle));
    write_matrix(text, &tally);
    text_add(text, tally.total.messages > 0 ? "\nBy kind\n" : "");
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++)
        if (tally.kinds[kind].messages > 0)
            text_format(text, "  %s: %" PRIu64 " (%s)\n", appearances[kind].meaning,
                        tally.kinds[kind].messages, format_size(tally.kinds[kind].bytes).text);
    if (tally.side > MAX_ITEMIZED_SIDE && tally.total.messages > 0) {
        text_add(text, "\nBusiest\n");
        list_busiest(text, &tally, "  ");
    }
    tally_free(&tally);
}
