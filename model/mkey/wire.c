#include "model/mkey/wire.h"

#include "model/arithmetic.h"
#include "model/host.h"

#include <string.h>

/* FNV-1a */
uint32_t wire_checksum(const uint8_t *bytes, size_t size_bytes)
{
    uint32_t sum = 2166136261U;
    for (size_t i = 0; i < size_bytes; i++)
        sum = (sum ^ bytes[i]) * 16777619U;
    return sum;
}

/* ---- Writing ---- */

uint8_t *wire_extend(struct wire_writer *writer, size_t more_bytes)
{
    if (writer->size_bytes + more_bytes > writer->capacity) {
        size_t capacity = larger(2 * (writer->size_bytes + more_bytes), 128);
        writer->bytes = host_enlarge(writer->host, writer->bytes, writer->capacity, capacity);
        writer->capacity = capacity;
    }
    writer->size_bytes += more_bytes;
    return writer->bytes + writer->size_bytes - more_bytes;
}

void wire_write_number(struct wire_writer *writer, uint64_t number, size_t width_bytes)
{
    uint8_t *field = wire_extend(writer, WIRE_COUNT_BYTES + width_bytes);
    big_endian_store(field, 1, WIRE_COUNT_BYTES);
    big_endian_store(field + WIRE_COUNT_BYTES, number, width_bytes);
}

void wire_write_bytes(struct wire_writer *writer, const uint8_t *bytes, size_t size_bytes)
{
    uint8_t *field = wire_extend(writer, WIRE_COUNT_BYTES + size_bytes);
    big_endian_store(field, size_bytes, WIRE_COUNT_BYTES);
    memcpy(field + WIRE_COUNT_BYTES, bytes, size_bytes);
}

void wire_write_key_block(struct wire_writer *writer, const struct mkey *keys, int count)
{
    wire_write_number(writer, (uint64_t)count, 4);
    for (int i = 0; i < count; i++) {
        wire_write_number(writer, (uint64_t)i, 4);
        wire_write_number(writer, keys[i].va_base, 8);
        if (keys[i].va_base == 0) {
            wire_write_number(writer, keys[i].id, 8);
            continue;
        }
        wire_write_number(writer, keys[i].len, 2);
        if (keys[i].len > 0)
            wire_write_bytes(writer, keys[i].bytes, keys[i].len);
    }
}

void wire_writer_free(struct wire_writer *writer)
{
    host_free(writer->host, writer->bytes, writer->capacity);
    *writer = (struct wire_writer){.host = writer->host};
}

/* ---- Reading ---- */

/* Moves past some bytes and returns them, or fails. */
static const uint8_t *take(struct wire_reader *reader, size_t size_bytes)
{
    reader->failed |= size_bytes > reader->size_bytes - reader->position;
    if (reader->failed)
        return NULL;
    reader->position += size_bytes;
    return reader->bytes + reader->position - size_bytes;
}

/* Tells the listener of the field that was just taken. */
static void tell(const struct wire_reader *reader, struct wire_field field)
{
    field.offset = reader->position - field.size_bytes;
    reader->on_field(reader->listener, &field);
}

const uint8_t *wire_read_raw(struct wire_reader *reader, size_t size_bytes, const char *name,
                             const char *meaning)
{
    const uint8_t *bytes = take(reader, size_bytes);
    if (bytes && reader->on_field)
        tell(reader,
             (struct wire_field){.size_bytes = size_bytes, .name = name, .meaning = meaning});
    return bytes;
}

static inline uint64_t read_bare_number(struct wire_reader *reader, size_t width_bytes,
                                        const char *name, const char *meaning)
{
    const uint8_t *bytes = take(reader, width_bytes);
    uint64_t number = bytes ? big_endian_load(bytes, width_bytes) : 0;
    if (bytes && reader->on_field)
        tell(reader, (struct wire_field){0, width_bytes, name, meaning, true, number});
    return number;
}

static void read_count(struct wire_reader *reader, size_t expected)
{
    if (read_bare_number(reader, WIRE_COUNT_BYTES, "count", "how many values follow") != expected)
        reader->failed = true;
}

uint64_t wire_read_number(struct wire_reader *reader, size_t width_bytes, const char *name,
                          const char *meaning)
{
    read_count(reader, 1);
    return read_bare_number(reader, width_bytes, name, meaning);
}

static const char *type_name(uint8_t type)
{
    switch (type) {
    case RKEY_REQ:
        return "RKEY_REQ";
    case RKEY_RESP:
        return "RKEY_RESP";
    case RKEY_RESP_FAIL:
        return "RKEY_RESP_FAIL";
    default:
        return "no known type";
    }
}

uint64_t wire_read_type(struct wire_reader *reader)
{
    read_count(reader, 1);
    uint8_t type = reader->position < reader->size_bytes ? reader->bytes[reader->position] : 0;
    return read_bare_number(reader, 1, "type", type_name(type));
}

const uint8_t *wire_read_bytes(struct wire_reader *reader, size_t size_bytes, const char *name,
                               const char *meaning)
{
    read_count(reader, size_bytes);
    return wire_read_raw(reader, size_bytes, name, meaning);
}

static struct mkey read_key(struct wire_reader *reader)
{
    struct mkey key = mkey_empty(
        wire_read_number(reader, 8, "va_base", "where the segment starts; 0 for shared memory"));
    if (key.va_base == 0) {
        key.id = wire_read_number(reader, 8, "id", "the shared memory to attach");
        return key;
    }
    key.len = (uint16_t)wire_read_number(reader, 2, "len", "the key's length; 0 if none is needed");
    if (key.len > 0)
        key.bytes =
            (uint8_t *)wire_read_bytes(reader, key.len, "key", "only the transport reads these");
    return key;
}

bool wire_read_key_block(struct wire_reader *reader, struct key_block *block)
{
    *block = (struct key_block){0};
    uint64_t count = wire_read_number(reader, 4, "transports", "how many keys follow");
    if (count > MAX_TRANSPORTS)
        reader->failed = true;
    for (uint64_t i = 0; i < count && !reader->failed; i++) {
        if (wire_read_number(reader, 4, "transport", "which of them this is") != i)
            reader->failed = true;
        block->keys[block->count++] = read_key(reader);
    }
    return !reader->failed;
}
