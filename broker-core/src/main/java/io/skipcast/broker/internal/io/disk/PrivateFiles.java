package io.skipcast.broker.internal.io.disk;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes files and directories that only their owner can use. Each file is private by itself, because the directory may
 * be a volume that belongs to another user. A file system without POSIX permissions keeps its own defaults.
 */
final class PrivateFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PrivateFiles.class);
    private static final Set<PosixFilePermission> OWNER = PosixFilePermissions.fromString("rwx------");
    private static final int STICKY_BIT = 1 << 9;

    private PrivateFiles() {}

    /** Creates an empty file unless there is one. It never opens an existing file, which would drop a lock on it. */
    static Path ensureFile(Path file) throws IOException {
        try {
            return Files.createFile(file, permissions(file, "rw-------"));
        } catch (FileAlreadyExistsException e) {
            restrict(file);
            return file;
        }
    }

    /** Creates the directory, and its parents, unless it is there. */
    static void ensureDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, permissions(directory, "rwx------"));
        }
    }

    /** Takes away the rights of the group and of others, except from a directory that all users share, such as /tmp. */
    static void restrict(Path path) throws IOException {
        if (!isUnix(path) || !Files.exists(path) || ((int) Files.getAttribute(path, "unix:mode") & STICKY_BIT) != 0) {
            return;
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
        try {
            if (permissions.retainAll(OWNER)) {
                Files.setPosixFilePermissions(path, permissions);
            }
        } catch (FileSystemException e) {
            LOG.warn(
                    "Other users keep their rights to {}, since this user cannot change them: {}", path, e.getReason());
        }
    }

    private static FileAttribute<?>[] permissions(Path path, String mode) {
        return isUnix(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))}
                : new FileAttribute<?>[0];
    }

    private static boolean isUnix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }
}
