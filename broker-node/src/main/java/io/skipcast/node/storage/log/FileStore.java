package io.skipcast.node.storage.log;

import java.io.IOException;
import java.util.List;
import java.util.SortedMap;

/**
 * Files in directories, one level deep, each named {@code directory/name}. Every call may block, and may come from any
 * thread. A node reaches it only through a {@link Disk}.
 */
public interface FileStore {
    List<String> directories() throws IOException;

    /** The sizes of a directory's files, by their names within it. */
    SortedMap<String, Long> list(String directory) throws IOException;

    /**
     * Gives fewer bytes than were asked for only at the end of the file.
     *
     * @throws DamagedFileException if the file does not exist
     */
    byte[] read(String file, long offset, int length) throws IOException;

    /** Creates the file and its directory if need be. */
    void write(String file, long offset, byte[] bytes) throws IOException;

    /** Makes the file outlast a power loss. One that has been deleted is passed over. */
    void force(String file) throws IOException;

    /** The directory goes with its last file. */
    void delete(String file) throws IOException;

    /** How much more may be written before the reserve of the file system is touched. It may be negative. */
    long spareBytes() throws IOException;
}
