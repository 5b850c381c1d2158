package io.skipcast.server.admin;

import io.skipcast.node.admin.BackupPart;
import io.skipcast.node.backlog.QueuedMessage;
import io.skipcast.node.codec.Records;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Topics;
import io.skipcast.node.session.SessionImage;
import io.skipcast.wire.MalformedException;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * A backup as bytes: a line that names the format, and then a block for each {@link BackupPart}. A block is a tag, a
 * length, a checksum, the record and another checksum. Each checksum covers all that came before it in the file, so a
 * block that is missing or out of place is noticed too.
 */
public final class BackupFile {
    private static final String NAME = "Skipcast backup, format ";
    private static final byte[] HEADING = (NAME + "1\n").getBytes(StandardCharsets.US_ASCII);

    private BackupFile() {}

    /** The file is not a whole backup. The message says why, to an operator. */
    public static final class UnusableException extends IOException {
        private static final long serialVersionUID = 1;

        UnusableException(String message) {
            super(message);
        }
    }

    /**
     * What a backup holds, or as much as has been read.
     *
     * @param queuedMessages counted once for each session that waits for it
     */
    public record Contents(String takenAt, long sessions, long queuedMessages, long retainedMessages, long bytes) {}

    /** Encodes the parts of one file, in order. */
    static final class Encoder {
        private final CRC32C checksum = new CRC32C();
        private boolean begun;

        byte[] encode(BackupPart part) throws IOException {
            byte[] record = Records.encode((Record) part);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(new CheckedOutputStream(bytes, checksum));
            if (!begun) {
                begun = true;
                out.write(HEADING);
            }
            out.writeByte(Records.tag(part.getClass()));
            out.writeInt(record.length);
            out.writeInt((int) checksum.getValue());
            out.write(record);
            out.writeInt((int) checksum.getValue());
            return bytes.toByteArray();
        }
    }

    /** Reads a file a part at a time, and hands over none that it has not checked. */
    public static final class Reader {
        private static final int FRAME_BYTES = 13;

        private final CRC32C checksum = new CRC32C();
        private final DataInputStream in;
        private long takenAtMillis;
        private int groupSize;
        private long sessions;
        private long queued;
        private long retained;
        private long bytes;

        public Reader(InputStream file) {
            in = new DataInputStream(new CheckedInputStream(file, checksum));
        }

        public Contents contents() {
            return new Contents(Instant.ofEpochMilli(takenAtMillis).toString(), sessions, queued, retained, bytes);
        }

        /** The last part is a {@link BackupPart.End}. */
        public BackupPart next() throws IOException {
            boolean first = bytes == 0;
            if (first) {
                readHeading();
            }
            try {
                int tag = in.readUnsignedByte();
                int length = in.readInt();
                verifyChecksum();
                require(length >= 0);
                byte[] record = in.readNBytes(length);
                verifyChecksum();
                BackupPart part = decode(tag, record);
                require(first == part instanceof BackupPart.Start);
                take(part);
                bytes += FRAME_BYTES + length;
                return part;
            } catch (EOFException e) {
                throw new UnusableException("the backup is cut off, after " + bytes + " good bytes");
            }
        }

        private void readHeading() throws IOException {
            byte[] heading = in.readNBytes(HEADING.length);
            if (!Arrays.equals(heading, HEADING)) {
                boolean named = heading.length == HEADING.length
                        && new String(heading, StandardCharsets.US_ASCII).startsWith(NAME);
                throw new UnusableException(
                        named ? "the backup is of a format that this release does not know" : "it is not a backup");
            }
            bytes = HEADING.length;
        }

        private void verifyChecksum() throws IOException {
            int expected = (int) checksum.getValue();
            require(in.readInt() == expected);
        }

        private BackupPart decode(int tag, byte[] record) throws UnusableException {
            Class<?> type = Stream.of(BackupPart.class.getPermittedSubclasses())
                    .filter(each -> Records.tag(each) == tag)
                    .findFirst()
                    .orElseThrow(this::damaged);
            try {
                return (BackupPart) Records.decode(type.asSubclass(Record.class), record);
            } catch (MalformedException e) {
                throw damaged();
            }
        }

        /** Counts a part, and refuses one that no broker would have written. */
        private void take(BackupPart part) throws IOException {
            if (part instanceof BackupPart.Start start) {
                takenAtMillis = start.takenAtMillis();
            } else if (part instanceof BackupPart.Group group) {
                require(group.sessions().stream().allMatch(Reader::isSound));
                groupSize = group.sessions().size();
                sessions += groupSize;
            } else if (part instanceof BackupPart.Messages page) {
                require(groupSize > 0);
                for (QueuedMessage message : page.messages()) {
                    for (QueuedMessage.Takers takers : message.takers()) {
                        require(takers.sessions().stream().allMatch(session -> session >= 0 && session < groupSize));
                        queued += takers.sessions().size();
                    }
                }
            } else if (part instanceof BackupPart.Retained page) {
                require(page.messages().stream()
                        .allMatch(copy -> Topics.nameProblem(copy.message().topic()) == null));
                groupSize = 0;
                retained += page.messages().size();
            } else if (part instanceof BackupPart.Failed failed) {
                throw new UnusableException("the backup was not finished: " + failed.reason());
            } else {
                require(in.read() < 0);
            }
        }

        private static boolean isSound(SessionImage session) {
            List<SubscribeOptions> all = session.subscriptions().stream()
                    .map(SessionImage.Subscription::options)
                    .toList();
            return all.stream().map(SubscribeOptions::filter).distinct().count() == all.size()
                    && all.stream()
                            .allMatch(each -> each.qos() >= 0
                                    && each.qos() <= 2
                                    && Topics.filterProblem(each.filter().pattern()) == null);
        }

        private void require(boolean sound) throws UnusableException {
            if (!sound) {
                throw damaged();
            }
        }

        private UnusableException damaged() {
            return new UnusableException("the backup is damaged, after " + bytes + " good bytes");
        }
    }
}
