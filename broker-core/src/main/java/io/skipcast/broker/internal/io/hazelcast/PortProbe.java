package io.skipcast.broker.internal.io.hazelcast;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds which of some members' addresses accept a connection, by trying them all at once. */
final class PortProbe {
    private static final Logger LOG = LoggerFactory.getLogger(PortProbe.class);
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private PortProbe() {}

    static Set<InetSocketAddress> listening(Set<InetSocketAddress> addresses) {
        Set<InetSocketAddress> listening = new LinkedHashSet<>();
        List<SocketChannel> channels = new ArrayList<>();
        try (Selector selector = Selector.open()) {
            for (InetSocketAddress address : addresses) {
                SocketChannel channel = SocketChannel.open();
                channels.add(channel);
                channel.configureBlocking(false);
                advance(channel.register(selector, SelectionKey.OP_CONNECT, address), listening);
            }
            long deadline = System.nanoTime() + LIMIT_NANOS;
            while (channels.stream().anyMatch(SocketChannel::isOpen)
                    && deadline - System.nanoTime() > 0
                    && !Thread.currentThread().isInterrupted()) {
                selector.select(key -> advance(key, listening), 50);
            }
            return listening;
        } catch (IOException e) {
            LOG.debug("Cannot probe for members, so all of them are tried", e);
            return addresses;
        } finally {
            channels.forEach(PortProbe::close);
        }
    }

    private static void advance(SelectionKey key, Set<InetSocketAddress> listening) {
        SocketChannel channel = (SocketChannel) key.channel();
        InetSocketAddress address = (InetSocketAddress) key.attachment();
        try {
            if (channel.isConnectionPending() ? channel.finishConnect() : channel.connect(address)) {
                listening.add(address);
                close(channel);
            }
        } catch (IOException | UnsupportedAddressTypeException e) {
            close(channel);
        }
    }

    private static void close(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            LOG.debug("Cannot close a probe", e);
        }
    }
}
