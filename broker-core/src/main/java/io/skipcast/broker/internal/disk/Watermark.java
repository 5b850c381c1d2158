package io.skipcast.broker.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * How far the journal had got, kept outside the engine. MVStore answers a damaged tail by silently going back to an
 * older version, and this is how that shows. The file is overwritten in place, so it works on a full disk.
 */
final class Watermark implements Closeable {
    static final String NAME = "watermark";

    private static final int CHECKED_BYTES = 3 * Long.BYTES;
    private static final int FILE_BYTES = CHECKED_BYTES + Integer.BYTES;
    private static final long UNKNOWN_BOOT = 0;
    private static final long THIS_BOOT = readBootId();

    private final RandomAccessFile file;

    /**
     * @param written the number after the last chunk that was acknowledged
     * @param forced the number after the last chunk that was forced to the disk
     * @param boot the run of the operating system that wrote this
     */
    record Reading(long written, long forced, long boot) {
        /** What was written is only sure to be there if the machine has not restarted since. */
        long promised() {
            return boot == THIS_BOOT && boot != UNKNOWN_BOOT ? written : forced;
        }
    }

    Watermark(Path directory) throws IOException {
        file = new RandomAccessFile(
                PrivateFiles.ensureFile(directory.resolve(NAME)).toFile(), "rw");
    }

    static void create(Path directory) throws IOException {
        try (Watermark watermark = new Watermark(directory)) {
            watermark.set(0, 0);
            watermark.force();
        }
    }

    static Reading read(Path directory) throws IOException {
        Path path = directory.resolve(NAME);
        if (Files.exists(path) && Files.size(path) == FILE_BYTES) {
            ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(path));
            if (bytes.getInt(CHECKED_BYTES) == checksum(bytes)) {
                return new Reading(bytes.getLong(), bytes.getLong(), bytes.getLong());
            }
        }
        throw new DamagedException(directory, "the file '" + NAME + "' is missing or fails its checksum");
    }

    void set(long written, long forced) throws IOException {
        set(new Reading(written, forced, THIS_BOOT));
    }

    void set(Reading reading) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(FILE_BYTES);
        bytes.putLong(reading.written()).putLong(reading.forced()).putLong(reading.boot());
        file.seek(0);
        file.write(bytes.putInt(checksum(bytes)).array());
    }

    void force() throws IOException {
        file.getFD().sync();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), 0, CHECKED_BYTES);
        return (int) crc.getValue();
    }

    private static long readBootId() {
        try {
            String id = Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
            return UUID.fromString(id.strip()).getLeastSignificantBits();
        } catch (IOException | IllegalArgumentException e) {
            return UNKNOWN_BOOT;
        }
    }
}
