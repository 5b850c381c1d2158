package io.skipcast.broker.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the text files that settings name. */
public final class TextFiles {
    private TextFiles() {}

    /** Reads UTF-8, or UTF-16 with its byte-order mark. The exception's message names the file and the cause. */
    public static String read(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            StringWriter text = new StringWriter();
            new UnicodeReader(bytes).transferTo(text);
            return text.toString();
        } catch (NoSuchFileException e) {
            throw new IOException(file + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new IOException(file + ": permission denied", e);
        } catch (CharacterCodingException e) {
            throw new IOException(file + ": this is not Unicode text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    /** A value that changes with an edit, a rename, a redirected link or mended permissions. */
    public static String stamp(Path path) {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            return file.lastModifiedTime() + " " + file.size() + " " + file.fileKey() + " " + Files.isReadable(path);
        } catch (IOException e) {
            return "missing";
        }
    }
}
