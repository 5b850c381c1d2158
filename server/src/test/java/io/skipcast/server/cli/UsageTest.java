package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.Programs;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Machine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class UsageTest {
    @Test
    void everyCommandHasHelpAndIsCompleted() {
        Set<String> commands = new CommandLine(new Skipcast(Terminal.ofProcess()))
                .getSubcommands()
                .keySet();
        assertThat(commands).contains("serve", "pub", "sub", "status", "topics", "clients", "drain", "config", "plan");
        for (String command : commands) {
            assertThat(Cli.run(command, "--help").output()).contains("Usage: skipcast " + command);
        }
        assertThat(Cli.run("completion").output()).contains(commands).contains("--mqtt-port");
    }

    @Test
    void theShellCompletesACommand(@TempDir Path folder) throws Exception {
        Programs.require("bash");
        Files.writeString(folder.resolve("completion"), Cli.run("completion").output());
        String typed = "COMP_LINE='skipcast ser'; COMP_WORDS=(skipcast ser); COMP_CWORD=1";
        assertThat(Machine.run(
                        folder,
                        "bash",
                        "-c",
                        "source ./completion; " + typed + "; _complete_skipcast; echo ${COMPREPLY[*]}"))
                .isEqualTo("serve\n");
    }

    @Test
    void aSlipIsOneLineWithARemedy() {
        Cli.run("serv").assertFails(2, "did you mean", "serve");
        Cli.run("config", "check", "--mqtt-prot", "1").assertFails(2, "did you mean --mqtt-port");
        Cli.run("config").assertFails(2, "skipcast config --help");
        Cli.run("plan", "--csv", "caf\ufffd.csv").assertFails(2, "LC_ALL");
    }

    @Test
    void noCommandShowsTheHelpAndFails() {
        Cli bare = Cli.run();
        assertThat(bare.status()).isEqualTo(2);
        assertThat(bare.err()).contains("Usage: skipcast");
    }
}
