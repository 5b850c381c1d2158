package io.skipcast.server.cli;

import picocli.CommandLine.Mixin;

/** A command that asks or tells a running broker. */
abstract class AdminCommand extends Subcommand {
    @Mixin
    private AdminClient client = new AdminClient();

    @Mixin
    Output output = new Output();

    abstract void run(AdminClient.Session admin, Terminal terminal) throws InterruptedException;

    @Override
    final void run(Terminal terminal) throws InterruptedException {
        run(client.open(terminal), terminal);
    }
}
