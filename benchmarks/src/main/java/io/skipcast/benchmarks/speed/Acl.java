package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** What an ACL file costs on the paths that carry the most messages. */
@Command(name = "acl", description = "Fan-out and pairs with an ACL file, against without.")
public final class Acl extends Scenario {
    private static final int OTHER_RULES = 200;
    private static final List<String> WORKLOADS = List.of(FAN_OUT, PAIRS, PAIRS + " -q 1");

    public Acl() {
        super("1g");
    }

    @Override
    String measure(Lab lab) throws IOException {
        Path file = Files.writeString(lab.newFolder("acl").resolve("acl"), rules());
        Deployment open = lab.skipcast(1);
        Deployment guarded = lab.skipcast(1, "auth.allow-anonymous=true", "auth.acl-file=" + file);
        warm(open, open.target(), WORKLOADS);
        warm(guarded, guarded.target(), WORKLOADS);
        Markdown table = new Markdown("Flags", "Without", "With an ACL file", "Ratio");
        for (String flags : WORKLOADS) {
            Figures without = new Figures();
            Figures with = new Figures();
            for (int round = 0; round < repeats; round++) {
                without.add(throughput(runTimed(open, open.target(), flags)));
                with.add(throughput(runTimed(guarded, guarded.target(), flags)));
            }
            table.row("`" + flags + "`", without, with, ratio(with.median(), without.median()));
        }
        return table + "\nIn " + THROUGHPUT + ". The file has "
                + rules().lines().count() + " rules, and the last allows the load.\n";
    }

    private static String rules() {
        return IntStream.range(0, OTHER_RULES)
                        .mapToObj(i -> "topic readwrite plants/" + i + "/+/state\n")
                        .collect(Collectors.joining())
                + "pattern readwrite devices/%c/#\ntopic deny bench/+/secret\ntopic readwrite bench/#\n";
    }
}
