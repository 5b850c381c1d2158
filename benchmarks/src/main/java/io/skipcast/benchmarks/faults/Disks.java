package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.network.Sandbox;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.ServeProcess;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A file system of its own for each broker, in a sparse file, which can be filled or made to hang. */
final class Disks implements AutoCloseable {
    /** It thaws when its input ends, and so also if this JVM is killed. Nothing else can end a process that is stuck there. */
    private static final String FREEZE =
            "trap '' INT TERM HUP PIPE; fsfreeze --freeze . || exit; echo; read -r _; fsfreeze --unfreeze .";

    private final Path log;
    private final Map<ServeProcess, Path> mounts = new LinkedHashMap<>();

    Disks(Path folder) {
        log = folder.resolve("disks.log");
    }

    /** Only in a sandbox, whose mounts end with it. */
    static boolean canMount() {
        return Sandbox.isInside()
                && Files.isWritable(Path.of("/dev/loop-control"))
                && Stream.of("mkfs.ext4", "fsfreeze", "fallocate", "setsid")
                        .allMatch(program -> Child.find(program).isPresent());
    }

    void mount(ServeProcess broker, long bytes) throws IOException {
        Path mount = Files.createDirectory(broker.volume());
        Path image = mount.resolveSibling(broker + ".ext4");
        try (RandomAccessFile file = new RandomAccessFile(image.toFile(), "rw")) {
            file.setLength(bytes);
        }
        Child.run(List.of("mkfs.ext4", "-q", "-m", "0", "-N", "20000", image.toString()), log);
        Child.run(List.of("mount", "-o", "loop,noinit_itable", image.toString(), mount.toString()), log);
        mounts.put(broker, mount);
    }

    /** Takes every free block, and returns what gives them back, which may be run again. */
    Runnable fill(ServeProcess broker) {
        Path mount = mountOf(broker);
        Path ballast = mount.resolve("ballast");
        String all = Long.toString(mount.toFile().getTotalSpace());
        // It asks for more than there is, so it fails, and keeps what it got.
        try (Child fallocate = Child.start(List.of("fallocate", "--length", all, ballast.toString()), log)) {
            fallocate.awaitExit();
        }
        if (ballast.toFile().length() == 0) {
            throw new RunFailure("cannot fill " + mount + "; see " + log);
        }
        return () -> Child.run(List.of("rm", "-f", ballast.toString()), log);
    }

    /** Makes every write block, and returns what lets them go on, which may be run again. */
    Runnable hang(ServeProcess broker) {
        try {
            Process freezer = new ProcessBuilder("setsid", "sh", "-c", FREEZE)
                    .directory(mountOf(broker).toFile())
                    .redirectError(Redirect.appendTo(log.toFile()))
                    .start();
            if (freezer.getInputStream().read() < 0) {
                throw new RunFailure("cannot freeze the disk of " + broker + "; see " + log);
            }
            return () -> thaw(freezer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The brokers must have ended. */
    @Override
    public void close() {
        mounts.values().forEach(mount -> Child.run(List.of("umount", mount.toString()), log));
    }

    private void thaw(Process freezer) {
        try {
            freezer.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (freezer.onExit().join().exitValue() != 0) {
            throw new RunFailure("cannot thaw a disk; see " + log);
        }
    }

    /** On a plain folder, these faults would strike the machine's own disk. */
    private Path mountOf(ServeProcess broker) {
        Path mount = mounts.get(broker);
        try {
            if (mount == null || device(mount).equals(device(mount.resolve("..")))) {
                throw new RunFailure(broker + " has no file system of its own");
            }
            return mount;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object device(Path path) throws IOException {
        return Files.getAttribute(path, "unix:dev");
    }
}
