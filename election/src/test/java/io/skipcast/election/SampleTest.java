package io.skipcast.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the sample of the election's page on one of two nodes. */
class SampleTest {
    private interface Link {
        void send(byte[] bytes);
    }

    private final Deque<byte[]> toPeer = new ArrayDeque<>();
    private final Deque<byte[]> fromPeer = new ArrayDeque<>();
    private final AlgorithmA peer = new AlgorithmA(2, 1, (port, message) -> fromPeer.add(message.encode()));
    private final List<Long> followed = new ArrayList<>();

    @Test
    void bothNodesFollowOneLeader() {
        long id = 1;
        List<Link> links = List.of(toPeer::add);
        peer.start();

        AlgorithmA node = new AlgorithmA(
                id, links.size(), (port, message) -> links.get(port).send(message.encode()));
        node.start();
        for (byte[] bytes = arrival(); bytes != null; bytes = arrival()) {
            int port = 0;
            node.receive(port, ElectionMessage.decode(bytes));
            if (node.finished()) {
                follow(node.leader());
            }
        }

        assertThat(followed).containsOnly(peer.leader());
    }

    private byte[] arrival() {
        while (!toPeer.isEmpty()) {
            peer.receive(0, ElectionMessage.decode(toPeer.remove()));
        }
        return fromPeer.poll();
    }

    private void follow(long leader) {
        followed.add(leader);
    }
}
