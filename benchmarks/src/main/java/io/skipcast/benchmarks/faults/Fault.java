package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.network.CuttableCluster;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The kinds of fault. A long one lasts until the others work without the victim, and a short one ends before that. */
enum Fault {
    KILL(false),
    SHORT_FREEZE(false),
    LONG_FREEZE(false),
    RESET(true),
    SHORT_CUT(true),
    CUT(true),
    CUT_LINK_PORT(true),
    CUT_OUTBOUND(true),
    CUT_INBOUND(true),
    ROLLING_RESTART(false),
    ROLLING_REPLACE(false),
    KILL_ALL(false);

    private final boolean needsRelays;

    Fault(boolean needsRelays) {
        this.needsRelays = needsRelays;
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
        return !needsRelays || CuttableCluster.canCut();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
