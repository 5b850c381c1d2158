package io.skipcast.broker.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePathWrapper;

/** An H2 file system on which a file cannot grow past a limit. As on a real disk, a write stops part of the way. */
public final class SmallFileSystem extends FilePathWrapper {
    static volatile long limitBytes;

    @Override
    public String getScheme() {
        return "small";
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        FileChannel file = super.open(mode);
        return new FileBaseDefault() {
            @Override
            public int write(ByteBuffer bytes, long position) throws IOException {
                if (position >= limitBytes) {
                    throw new IOException("No space left on device");
                }
                int count = (int) Math.min(bytes.remaining(), limitBytes - position);
                int written = file.write(bytes.slice().limit(count), position);
                bytes.position(bytes.position() + written);
                return written;
            }

            @Override
            public int read(ByteBuffer bytes, long position) throws IOException {
                return file.read(bytes, position);
            }

            @Override
            public long size() throws IOException {
                return file.size();
            }

            @Override
            public FileLock tryLock(long position, long size, boolean shared) throws IOException {
                return file.tryLock(position, size, shared);
            }

            @Override
            protected void implTruncate(long size) throws IOException {
                file.truncate(size);
            }

            @Override
            protected void implCloseChannel() throws IOException {
                file.close();
            }
        };
    }
}
