package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.network.CuttableCluster;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The kinds of fault. A long one lasts until the others work without the victim, and a short one ends before that. */
enum Fault {
    KILL(Needs.NOTHING),
    SHORT_FREEZE(Needs.NOTHING),
    LONG_FREEZE(Needs.NOTHING),
    RESET(Needs.CUTS),
    SHORT_CUT(Needs.CUTS),
    CUT(Needs.CUTS),
    CUT_LINK_PORT(Needs.CUTS),
    CUT_OUTBOUND(Needs.CUTS),
    CUT_INBOUND(Needs.CUTS),
    CUT_TO_ONE_PEER(Needs.CUTS),
    SHORT_FULL_DISK(Needs.MOUNTS),
    LONG_FULL_DISK(Needs.MOUNTS),
    SHORT_HUNG_DISK(Needs.MOUNTS),
    LONG_HUNG_DISK(Needs.MOUNTS),
    ROLLING_RESTART(Needs.NOTHING),
    ROLLING_REPLACE(Needs.NOTHING),
    KILL_ALL(Needs.NOTHING);

    private enum Needs {
        NOTHING,
        CUTS,
        MOUNTS
    }

    private final Needs needs;

    Fault(Needs needs) {
        this.needs = needs;
    }

    static final class Converter implements CommandLine.ITypeConverter<Fault> {
        @Override
        public Fault convert(String name) {
            return Stream.of(values())
                    .filter(fault -> fault.toString().equalsIgnoreCase(name.strip()))
                    .findFirst()
                    .orElseThrow(() -> new CommandLine.TypeConversionException("expected one of " + List.of(values())));
        }
    }

    boolean isPossibleHere() {
        return switch (needs) {
            case NOTHING -> true;
            case CUTS -> CuttableCluster.canCut();
            case MOUNTS -> Disks.canMount();
        };
    }

    boolean restartsAll() {
        return this == ROLLING_RESTART || this == ROLLING_REPLACE || this == KILL_ALL;
    }

    boolean strikesDisk() {
        return needs == Needs.MOUNTS;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
