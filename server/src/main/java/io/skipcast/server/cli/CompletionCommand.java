package io.skipcast.server.cli;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = {"Print a completion script for bash or zsh.", "Use it with: source <(skipcast completion)"})
final class CompletionCommand extends Subcommand {
    @Override
    void run(Terminal terminal) {
        terminal.out().println(AutoComplete.bash("skipcast", new CommandLine(new Skipcast(terminal))));
    }
}
