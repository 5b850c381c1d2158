package io.skipcast.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.standalone.BrokerFiles;
import java.io.ByteArrayOutputStream;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "passwd",
        description = "Set a user's password in a password file, which is made if it is missing.",
        footer = {"", "The password is asked for, or read from the first line of standard input."})
final class PasswdCommand extends Subcommand {
    private static final int MAX_PASSWORD_BYTES = 65_535;

    @Parameters(index = "0", paramLabel = "FILE", description = "The password file.")
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private Path file;

    @Parameters(index = "1", arity = "0..1", paramLabel = "USER", description = "Left out, the users are listed.")
    private @Nullable String user;

    @Option(
            names = {"-D", "--delete"},
            description = "Remove the user.")
    private boolean delete;

    @Option(
            names = "--iterations",
            paramLabel = "N",
            description = "Rounds of PBKDF2, paid at every login. Default: ${DEFAULT-VALUE}.")
    private int iterations = 10_000;

    @Override
    void run(Terminal terminal) {
        String name = user;
        try {
            if (name == null && delete) {
                throw Failure.usage("name the user to remove");
            } else if (name == null) {
                users(BrokerFiles.readText(file)).forEach(each -> terminal.out().println(Terminal.printable(each)));
            } else {
                warnIfBroken(
                        terminal,
                        replace(
                                delete
                                        ? text -> remove(text, name)
                                        : BrokerFiles.settingPassword(name, password(terminal), iterations)));
            }
        } catch (IllegalArgumentException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw new Failure(String.valueOf(e.getMessage()));
        }
    }

    private String remove(String text, String name) {
        String edited = BrokerFiles.withoutUser(text, name);
        if (edited.lines().count() == text.lines().count()) {
            throw new Failure(file + " has no user " + name);
        }
        return edited;
    }

    /** A broken file can be edited, since that is how it gets mended. */
    private void warnIfBroken(Terminal terminal, String text) {
        try {
            users(text);
        } catch (IllegalArgumentException e) {
            terminal.err()
                    .println("skipcast: saved, but a broker will not load "
                            + Terminal.printable(String.valueOf(e.getMessage())));
        }
    }

    private Set<String> users(String text) {
        try {
            return BrokerFiles.usersIn(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    /** Swaps in a whole new file, so that a broker never reads half of one. The draft also locks out a second edit. */
    private String replace(UnaryOperator<String> change) throws IOException {
        Path target = Files.exists(file) ? file.toRealPath() : file;
        Path draft = createDraft(target);
        try {
            boolean exists = Files.exists(target);
            String text = change.apply(exists ? BrokerFiles.readText(target) : "");
            Files.write(draft, text.getBytes(UTF_8), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            if (exists && posix()) {
                copyAccess(Files.readAttributes(target, PosixFileAttributes.class), draft);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            return text;
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    private Path createDraft(Path target) {
        Path draft = target.resolveSibling(target.getFileName() + ".lock");
        try {
            return posix()
                    ? Files.createFile(
                            draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
                    : Files.createFile(draft);
        } catch (FileAlreadyExistsException e) {
            throw new Failure("another edit is under way; if none is, remove " + draft);
        } catch (IOException e) {
            throw new Failure("cannot write beside " + target + "; its folder must exist and be writable");
        }
    }

    /** The broker often runs as another user than the operator, and must still be able to read the file. */
    private static void copyAccess(PosixFileAttributes old, Path draft) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        view.setOwner(old.owner());
        view.setGroup(old.group());
        view.setPermissions(old.permissions());
    }

    private boolean posix() {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    private static byte[] password(Terminal terminal) throws IOException {
        Console console = terminal.in() == System.in ? System.console() : null;
        byte[] password = console == null ? firstLine(terminal.in()) : askTwice(console);
        if (password.length == 0 || password.length > MAX_PASSWORD_BYTES) {
            throw Failure.usage("a password must have from 1 to " + MAX_PASSWORD_BYTES + " bytes");
        }
        return password;
    }

    private static byte[] askTwice(Console console) {
        char[] first = console.readPassword("Password: ");
        if (first == null || !Arrays.equals(first, console.readPassword("Again: "))) {
            throw Failure.usage("the two passwords differ");
        }
        return new String(first).getBytes(UTF_8);
    }

    private static byte[] firstLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read();
                next >= 0 && next != '\n' && next != '\r' && line.size() <= MAX_PASSWORD_BYTES;
                next = in.read()) {
            line.write(next);
        }
        return line.toByteArray();
    }
}
