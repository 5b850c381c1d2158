package io.skipcast.broker.internal.io.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Data directories that commit df1cf11 wrote, with its brokers stopped in order or killed. Each sample holds:
 *
 * <ul>
 *   <li>the sessions away0 to away5 on {@code orders/#}, the odd ones with subscription id 7, and 50 orders for them;
 *   <li>the session exact on {@code pay} at QoS 2, which has released one message, been sent one, and has one waiting;
 *   <li>the session payer, which has not released the packet id 7 of that last message;
 *   <li>the session mourner on {@code wills}, and a connected client's will;
 *   <li>20 retained messages under {@code r/}.
 * </ul>
 *
 * <p>In a cluster, the broker c ended first. Its directory still has a session and retained messages that were deleted
 * afterwards. The sample set-aside is lone-killed after its journal was set aside.
 */
final class Format1Samples {
    private Format1Samples() {}

    static Path copy(String sample, Path target) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Format1Samples.class.getResourceAsStream("/format-1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (!entry.isDirectory() && entry.getName().startsWith(sample + "/")) {
                    Path file = target.resolve(entry.getName().substring(sample.length() + 1));
                    Files.createDirectories(file.getParent());
                    Files.copy(zip, file);
                }
            }
        }
        return target;
    }
}
