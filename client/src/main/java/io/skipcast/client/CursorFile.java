package io.skipcast.client;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** A cursor as a line of text. */
record CursorFile(Path path) implements CursorStore {

    @Override
    public Optional<String> load() {
        try {
            return Optional.of(Files.readString(path).strip());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the cursor in " + path, e);
        }
    }

    @Override
    public void save(String cursor) {
        Path next = path.resolveSibling(path.getFileName() + ".new");
        try {
            Files.writeString(next, cursor + "\n", CREATE, WRITE, TRUNCATE_EXISTING, SYNC);
            Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the cursor to " + path, e);
        }
    }
}
