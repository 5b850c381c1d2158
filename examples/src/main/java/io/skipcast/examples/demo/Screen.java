package io.skipcast.examples.demo;

import java.io.ByteArrayOutputStream;
import java.io.Console;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;

/**
 * Where the demo shows itself. A terminal gets events that scroll, and under them a board that is redrawn in place. A log
 * gets the same in plain text, with the board now and then.
 */
final class Screen {
    private static final String ESCAPE = "\033[";

    private final PrintStream out;
    private final boolean live;
    private final boolean colour;
    private final boolean unicode;
    private final long startNanos = System.nanoTime();
    private List<String> board = List.of();

    /** Colours, by their ANSI codes. */
    enum Ink {
        BOLD(1),
        FAINT(2),
        RED(31),
        GREEN(32),
        YELLOW(33),
        CYAN(36);

        private final int code;

        Ink(int code) {
            this.code = code;
        }
    }

    Screen(PrintStream out, boolean live, boolean colour, boolean unicode) {
        this.out = out;
        this.live = live;
        this.colour = colour;
        this.unicode = unicode;
    }

    static Screen ofProcess() {
        Console console = System.console();
        if (console == null || !isTerminal(console) || "dumb".equals(System.getenv("TERM"))) {
            return new Screen(System.out, false, false, false);
        }
        boolean colour = System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
        Screen screen = new Screen(System.out, true, colour, StandardCharsets.UTF_8.equals(console.charset()));
        screen.makeRoomForErrors();
        return screen;
    }

    boolean isLive() {
        return live;
    }

    String paint(Ink ink, String text) {
        return colour ? ESCAPE + ink.code + "m" + text + ESCAPE + "0m" : text;
    }

    char glyph(char fancy, char plain) {
        return unicode ? fancy : plain;
    }

    /** A line of the story, with its time. */
    void tell(String format, Object... values) {
        long seconds = (System.nanoTime() - startNanos) / 1_000_000_000;
        print(paint(Ink.FAINT, format("%02d:%02d", seconds / 60, seconds % 60)) + "  " + format(format, values));
    }

    /** A line that stays. */
    synchronized void print(String line) {
        redraw(line + "\n", board);
    }

    synchronized void show(List<String> lines) {
        if (live) {
            redraw("", lines);
        } else {
            out.print(String.join("\n", lines) + "\n\n");
        }
    }

    /** Leaves the board where it is, and goes on under it. */
    synchronized void keepBoard() {
        if (!board.isEmpty()) {
            out.println();
        }
        board = List.of();
    }

    static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }

    /** A line written behind the board's back would leave a piece of the board on the screen. */
    private void makeRoomForErrors() {
        PrintStream errors = System.err;
        ByteArrayOutputStream lines = new ByteArrayOutputStream() {
            @Override
            public synchronized void flush() {
                if (count > 0 && buf[count - 1] == '\n') {
                    printAboveBoard(errors, toByteArray());
                    reset();
                }
            }
        };
        System.setErr(new PrintStream(lines, true));
    }

    private synchronized void printAboveBoard(PrintStream stream, byte[] text) {
        List<String> shown = board;
        redraw("", List.of());
        stream.writeBytes(text);
        stream.flush();
        redraw("", shown);
    }

    /** In one write, so that nothing flickers. */
    private void redraw(String above, List<String> lines) {
        StringBuilder text = new StringBuilder();
        if (!board.isEmpty()) {
            text.append('\r').append(ESCAPE).append(board.size()).append('A').append(ESCAPE + "J");
        }
        text.append(above);
        if (!lines.isEmpty()) {
            // A line that wrapped would spoil the count of rows to go back.
            text.append(ESCAPE + "?7l")
                    .append(String.join("\n", lines))
                    .append('\n')
                    .append(ESCAPE + "?7h");
        }
        board = lines;
        out.print(text);
        out.flush();
    }

    /** From Java 22 there can be a console without a terminal, and a method that tells. */
    private static boolean isTerminal(Console console) {
        try {
            return (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException olderJava) {
            return true;
        }
    }
}
