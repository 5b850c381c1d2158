package io.skipcast.broker.internal.io.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.node.rpc.Lane;
import io.skipcast.wire.MalformedException;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkFormatsTest {
    @TempDir
    Path folder;

    @Test
    void framesSurviveAnySplitOfTheStream() {
        for (long seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<byte[]> sent = new ArrayList<>();
            Buffer stream = Buffer.buffer();
            for (int i = 0; i < 10; i++) {
                byte[] frame = new byte[random.nextInt(3) * random.nextInt(200)];
                random.nextBytes(frame);
                sent.add(frame);
                stream.appendBuffer(FrameReader.framed(frame));
            }
            List<byte[]> read = new ArrayList<>();
            FrameReader reader = new FrameReader(400);
            int start = 0;
            while (start < stream.length()) {
                int end = Math.min(stream.length(), start + 1 + random.nextInt(1 << random.nextInt(10)));
                reader.read(stream.slice(start, end), read::add);
                start = end;
            }
            assertThat(read).as("seed " + seed).containsExactlyElementsOf(sent);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {401, -1, Integer.MAX_VALUE})
    void aFrameOverTheLimitIsRefusedFromItsLength(int length) {
        assertThatThrownBy(() -> new FrameReader(400).read(Buffer.buffer().appendInt(length), frame -> {}))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("over the limit of 400");
    }

    @Test
    void aRecordedHandshakeOpensNoOtherLinkInEitherDirection() throws IOException {
        ClusterSecret secret = secret("0123456789abcdef");
        Handshake.Identity one = new Handshake.Identity(1, secret, Handshake.Versions.CURRENT);
        Handshake.Identity two = new Handshake.Identity(2, secret, Handshake.Versions.CURRENT);
        Handshake.Dialing dialer = new Handshake.Dialing(one, 2, Lane.PAYLOAD);
        Handshake.Accepting acceptor = new Handshake.Accepting(two, id -> true);
        List<byte[]> frames = new ArrayList<>(List.of(dialer.hello()));
        assertThat(acceptor.receive(frames.get(0), frames::add)).isFalse();
        assertThat(dialer.receive(frames.get(1), frames::add)).isFalse();
        assertThat(acceptor.receive(frames.get(2), frames::add)).isTrue();
        assertThat(dialer.receive(frames.get(3), frames::add)).isTrue();

        Handshake.Side laterAcceptor = new Handshake.Accepting(two, id -> true);
        laterAcceptor.receive(frames.get(0), reply -> {});
        assertThatThrownBy(() -> laterAcceptor.receive(frames.get(2), reply -> {}))
                .hasMessageContaining("secret");
        Handshake.Side laterDialer = new Handshake.Dialing(one, 2, Lane.PAYLOAD);
        laterDialer.receive(frames.get(1), reply -> {});
        assertThatThrownBy(() -> laterDialer.receive(frames.get(3), reply -> {}))
                .hasMessageContaining("secret");
    }

    @Test
    void aSecretReadsTheSameHoweverItWasSaved() throws IOException {
        byte[] clean = secret("0123456789\nabcdef").derive("test");
        assertThat(secret("\uFEFF 0123456789\r\nabcdef \r\n").derive("test")).isEqualTo(clean);
        assertThat(secret("0123456789\nabcdeF").derive("test")).isNotEqualTo(clean);
        assertThatThrownBy(() -> secret("short")).hasMessageContaining("must hold from 16");
        assertThatThrownBy(() -> ClusterSecret.read(folder.resolve("none"))).hasMessageContaining("cannot be read");
    }

    @ParameterizedTest
    @CsvSource({"a.b,a.b:7", "' a-1:80 ',a-1:80", "[::1]:80,[::1]:80", "::1,[::1]:7", "[fe80::1%lo],[fe80::1%lo]:7"})
    void readsAddresses(String text, String expected) {
        assertThat(HostPort.parse(text, 7)).hasToString(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a:", ":80", "a:65536", "a:b", "tcp://a:80", "a b"})
    void refusesWhatIsNoAddress(String text) {
        assertThatThrownBy(() -> HostPort.parse(text, 7)).hasMessageContaining("'" + text + "' is not HOST");
    }

    private ClusterSecret secret(String text) throws IOException {
        return ClusterSecret.read(Files.writeString(folder.resolve("secret"), text));
    }

    @Test
    void sealedFramesOpenOnlyUnchangedAndInOrderAlsoAsTheKeyTurnsOver() {
        byte[] there = new byte[32];
        byte[] back = "b".repeat(32).getBytes(UTF_8);
        FrameCipher sender = new FrameCipher(there, back, 100);
        FrameCipher receiver = new FrameCipher(back, there, 100);
        for (int size = 0; size < 200; size += 7) {
            assertThat(receiver.open(sender.seal(new byte[size]))).hasSize(size);
        }

        FrameCipher other = new FrameCipher(there, back);
        byte[] first = other.seal(new byte[5]);
        byte[] second = other.seal(new byte[5]);
        byte[] changed = first.clone();
        changed[0] ^= 1;
        for (byte[] wrong : List.of(second, changed, new byte[0])) {
            assertThatThrownBy(() -> new FrameCipher(back, there).open(wrong)).isInstanceOf(MalformedException.class);
        }
        assertThatThrownBy(() -> other.open(first)).isInstanceOf(MalformedException.class);
    }
}
