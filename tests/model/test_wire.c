/* The wire formats, against the bytes that the format's description gives. */
#include "model/mkey/hardened_wire.h"
#include "tests/model/mock_host.h"

static bool reads_as_block(const uint8_t *bytes, size_t size_bytes, struct key_block *block)
{
    struct wire_reader reader = {.bytes = bytes, .size_bytes = size_bytes};
    return wire_read_key_block(&reader, block) && reader.position == size_bytes;
}

static void each_kind_of_key_has_its_bytes(void **state)
{
    (void)state;
    static const uint8_t expected[] = {
        0, 0, 0, 1, 0, 0, 0, 2,                      /* two transports */
        0, 0, 0, 1, 0, 0, 0, 0,                      /* transport 0 */
        0, 0, 0, 1, 0, 0, 0, 0, 0xff, 0, 0,    0,    /* va_base */
        0, 0, 0, 1, 0, 3,                            /* len */
        0, 0, 0, 3, 7, 8, 9,                         /* its bytes, counted */
        0, 0, 0, 1, 0, 0, 0, 1,                      /* transport 1 */
        0, 0, 0, 1, 0, 0, 0, 0, 0,    0, 0,    0,    /* va_base 0: shared memory */
        0, 0, 0, 1, 0, 0, 0, 0, 0,    0, 0x12, 0x34, /* id */
    };
    struct mkey keys[] = {{.va_base = 0xff000000, .bytes = (uint8_t[]){7, 8, 9}, .len = 3},
                          {.id = 0x1234}};
    struct wire_writer writer = {0};
    wire_write_key_block(&writer, keys, 2);
    assert_int_equal(writer.size_bytes, sizeof expected);
    assert_memory_equal(writer.bytes, expected, sizeof expected);

    wire_writer_free(&writer);
    struct mkey empty = mkey_empty(0x1000);
    wire_write_key_block(&writer, &empty, 1);
    assert_int_equal(writer.size_bytes, 8 + 8 + 12 + 6);
}

static struct mkey random_key(uint64_t *seed, uint8_t *bytes)
{
    uint64_t kind = random_below(seed, 3);
    if (kind == 0)
        return (struct mkey){.id = random_below(seed, UINT64_MAX)};
    struct mkey key = mkey_empty(1 + random_below(seed, UINT64_MAX));
    if (kind == 1) {
        key.len = (uint16_t)(random_below(seed, 50) ? 1 + random_below(seed, 80) : MAX_KEY_BYTES);
        key.bytes = bytes;
        for (size_t i = 0; i < key.len; i++)
            bytes[i] = (uint8_t)random_below(seed, 256);
    }
    return key;
}

static void random_keys_round_trip_and_no_truncation_reads(void **state)
{
    (void)state;
    static uint8_t storage[MAX_TRANSPORTS][MAX_KEY_BYTES];
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct mkey keys[MAX_TRANSPORTS];
        int count = 1 + (int)random_below(&seed, MAX_TRANSPORTS);
        for (int i = 0; i < count; i++)
            keys[i] = random_key(&seed, storage[i]);
        struct wire_writer writer = {0};
        wire_write_key_block(&writer, keys, count);

        struct key_block block;
        assert_true(reads_as_block(writer.bytes, writer.size_bytes, &block));
        assert_int_equal(block.count, count);
        for (int i = 0; i < count; i++) {
            assert_int_equal(block.keys[i].va_base, keys[i].va_base);
            assert_int_equal(block.keys[i].len, keys[i].len);
            if (keys[i].len > 0)
                assert_memory_equal(block.keys[i].bytes, keys[i].bytes, keys[i].len);
            else
                assert_int_equal(block.keys[i].id, keys[i].id);
        }
        for (size_t size_bytes = 0; size_bytes < writer.size_bytes; size_bytes++) {
            struct wire_reader reader = {.bytes = writer.bytes, .size_bytes = size_bytes};
            assert_false(wire_read_key_block(&reader, &block));
        }
        wire_writer_free(&writer);
    }
}

static bool reads_as_hardened(const struct wire_writer *writer, size_t size_bytes,
                              struct hardened_message *message)
{
    return hardened_read(&(struct wire_reader){.bytes = writer->bytes, .size_bytes = size_bytes},
                         message);
}

static void hardened_notices_every_truncation_and_changed_byte(void **state)
{
    (void)state;
    const uint8_t piece[20] = "twenty bytes of key";
    for (enum wire_type type = RKEY_REQ; type <= RKEY_RESP_FAIL; type++) {
        struct wire_writer writer = {0};
        struct hardened_message read;
        hardened_write(&writer,
                       &(struct hardened_message){type, 3, 77, 100, 40, piece, sizeof piece});
        assert_int_equal(writer.size_bytes, type == RKEY_RESP
                                                ? HARDENED_REPLY_OVERHEAD_BYTES + sizeof piece
                                                : 5 + 3 * 8);
        assert_true(reads_as_hardened(&writer, writer.size_bytes, &read));
        assert_true(read.type == type && read.segment == 3 && read.id == 77);

        for (size_t i = 0; i < writer.size_bytes; i++) {
            assert_false(reads_as_hardened(&writer, i, &read));
            writer.bytes[i] ^= 0xFF;
            assert_false(reads_as_hardened(&writer, writer.size_bytes, &read));
            writer.bytes[i] ^= 0xFF;
        }
        wire_writer_free(&writer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MOCK_TEST(each_kind_of_key_has_its_bytes),
        MOCK_TEST(random_keys_round_trip_and_no_truncation_reads),
        MOCK_TEST(hardened_notices_every_truncation_and_changed_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
