package io.skipcast.server.cli;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** What a command has of its process: the standard streams, in UTF-8, and the environment. */
public record Terminal(InputStream in, PrintStream out, PrintStream err, Map<String, String> environment) {
    public static Terminal ofProcess() {
        return new Terminal(System.in, open(FileDescriptor.out), open(FileDescriptor.err), System.getenv());
    }

    private static PrintStream open(FileDescriptor stream) {
        return new PrintStream(new BufferedOutputStream(new FileOutputStream(stream)), true, StandardCharsets.UTF_8);
    }

    /** Text from clients or files, with whatever would move the cursor or reorder the line spelled out. */
    static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(point -> {
            int type = Character.getType(point);
            if (type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.LINE_SEPARATOR
                    || type == Character.PARAGRAPH_SEPARATOR) {
                shown.append("\\u%04x".formatted(point));
            } else {
                shown.appendCodePoint(point);
            }
        });
        return shown.toString();
    }
}
