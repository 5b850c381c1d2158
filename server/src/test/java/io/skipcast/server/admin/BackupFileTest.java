package io.skipcast.server.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.node.admin.BackupPart;
import io.skipcast.node.backlog.QueuedMessage;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.retained.RetainedCopies;
import io.skipcast.node.session.SessionImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackupFileTest {
    private static final InternalMessage MESSAGE = InternalMessage.of("t", new byte[] {1, 2}, 1, true);
    private static final BackupPart START = new BackupPart.Start(1_000);
    private static final BackupPart GROUP = new BackupPart.Group(List.of(new SessionImage("d", "u", 60, 0, List.of())));
    private static final BackupPart RETAINED =
            new BackupPart.Retained(List.of(new RetainedCopies.Copy(MESSAGE, 1, "")));

    @Test
    void everyCutAndEveryChangedByteIsNoticed() throws IOException {
        byte[] file = encode(START, GROUP, messageFor(0), RETAINED, new BackupPart.End());
        assertThat(read(file)).isEqualTo(new BackupFile.Contents("1970-01-01T00:00:01Z", 1, 1, 1, file.length));

        for (int at = 0; at < file.length; at++) {
            byte[] changed = file.clone();
            changed[at] ^= 0x41;
            assertRefused(changed, "backup");
            assertRefused(Arrays.copyOf(file, at), "backup");
        }
        assertRefused(Arrays.copyOf(file, file.length + 1), "damaged");
    }

    @Test
    void goodChecksumsDoNotExcuseBadContents() throws IOException {
        assertRefused(encode(START, GROUP, messageFor(1), new BackupPart.End()), "damaged");
        assertRefused(encode(GROUP, new BackupPart.End()), "damaged");
        assertRefused(encode(START, new BackupPart.Failed("a shard was lost")), "not finished: a shard was lost");
    }

    private static BackupPart messageFor(int session) {
        QueuedMessage.Takers takers = new QueuedMessage.Takers(DeliveryOptions.of(1, false, 0), List.of(session));
        return new BackupPart.Messages(List.of(new QueuedMessage(MESSAGE, List.of(takers))));
    }

    private static byte[] encode(BackupPart... parts) throws IOException {
        BackupFile.Encoder encoder = new BackupFile.Encoder();
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        for (BackupPart part : parts) {
            file.write(encoder.encode(part));
        }
        return file.toByteArray();
    }

    private static BackupFile.Contents read(byte[] file) throws IOException {
        BackupFile.Reader reader = new BackupFile.Reader(new ByteArrayInputStream(file));
        BackupPart part = reader.next();
        while (!(part instanceof BackupPart.End)) {
            part = reader.next();
        }
        return reader.contents();
    }

    private static void assertRefused(byte[] file, String words) {
        assertThatThrownBy(() -> read(file))
                .isInstanceOf(BackupFile.UnusableException.class)
                .hasMessageContaining(words);
    }
}
