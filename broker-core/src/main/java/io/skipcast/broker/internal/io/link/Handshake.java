package io.skipcast.broker.internal.io.link;

import io.skipcast.node.rpc.Lane;
import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The four frames that open a link. The dialer says hello, the acceptor sends a challenge, the dialer proves the secret,
 * and the acceptor proves it back. The first two frames each carry a fresh public key. The proofs, and the keys that
 * encrypt the link, follow from the secret, those two frames and the key exchange, so nobody can stand in between. The
 * acceptor may answer with a refusal instead, whose layout, like the start of the hello, is the same in every version.
 */
final class Handshake {
    static final int MAX_FRAME_BYTES = 256;

    private static final long MAGIC = 0x534B_4950_4C49_4E4BL; // "SKIPLINK"
    private static final String DIALER = "dialer";
    private static final String ACCEPTOR = "acceptor";
    private static final int GO_ON = 0;
    private static final int OTHER_VERSION = 1;
    private static final int OTHER_SECRET = 2;
    private static final int OTHER_BROKER = 3;
    private static final int NOT_A_MEMBER = 4;
    private static final String SECRETS_DIFFER = "the two brokers do not have the same cluster.secret-file";

    private Handshake() {}

    /** The versions of the link protocol that a broker speaks. */
    record Versions(int oldest, int newest) {
        static final Versions CURRENT = new Versions(2, 2);

        static Versions read(WireReader in) {
            return new Versions(in.readBelow(Integer.MAX_VALUE), in.readBelow(Integer.MAX_VALUE));
        }

        WireWriter writeTo(WireWriter out) {
            return out.writeVarLong(oldest).writeVarLong(newest);
        }

        String mismatch(Versions other) {
            return "it speaks link versions " + other.oldest + " to " + other.newest + " and this broker " + oldest
                    + " to " + newest + "; upgrade the older of the two";
        }
    }

    /** What one broker brings to all its handshakes. */
    record Identity(long id, ClusterSecret secret, Versions versions) {}

    /** All that the two sides have said and agreed, from which their proofs and their keys follow. */
    private record Transcript(ClusterSecret secret, byte[] hello, byte[] challenge, byte[] agreed) {
        byte[] proof(String side) {
            return secret.derive(side + " proof", hello, challenge, agreed);
        }

        @Nullable
        FrameCipher cipher(String side, String otherSide) {
            return secret.isSet() ? new FrameCipher(key(side), key(otherSide)) : null;
        }

        private byte[] key(String side) {
            return secret.derive(side + " key", hello, challenge, agreed);
        }
    }

    /** A handshake that cannot succeed, with the cause in words. */
    static final class RefusedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final boolean passing;

        RefusedException(String cause, boolean passing) {
            super(cause, null, false, false);
            this.passing = passing;
        }

        /** True if this is usual for a moment, since brokers hear of a change of members at different times. */
        boolean isPassing() {
            return passing;
        }
    }

    /** One side of a handshake. */
    interface Side {
        /** Takes the other side's next frame, and returns true if that opened the link. */
        boolean receive(byte[] frame, Consumer<byte[]> reply);

        /** For the frames of the open link. Null in a cluster with no secret, which is on loopback. */
        @Nullable
        FrameCipher cipher();
    }

    static final class Dialing implements Side {
        private final Identity self;
        private final KeyExchange keys = new KeyExchange();
        private final byte[] hello;
        private @Nullable Transcript transcript;

        Dialing(Identity self, long peerId, Lane lane) {
            this.self = self;
            this.hello = self.versions()
                    .writeTo(new WireWriter().writeVarLong(MAGIC))
                    .writeVarLong(self.id())
                    .writeVarLong(peerId)
                    .writeByte(lane.ordinal())
                    .writeBytes(keys.publicKey())
                    .toByteArray();
        }

        byte[] hello() {
            return hello;
        }

        @Override
        public boolean receive(byte[] frame, Consumer<byte[]> reply) {
            WireReader in = new WireReader(frame);
            int answer = in.readByte();
            Versions theirs = Versions.read(in);
            if (answer != GO_ON) {
                throw refusal(answer, theirs);
            }
            if (transcript == null) {
                transcript = new Transcript(self.secret(), hello, frame, keys.agree(in.readBytes()));
                reply.accept(transcript.proof(DIALER));
                return false;
            }
            if (!MessageDigest.isEqual(in.readBytes(), transcript.proof(ACCEPTOR))) {
                throw new RefusedException(SECRETS_DIFFER, false);
            }
            return true;
        }

        @Override
        public @Nullable FrameCipher cipher() {
            return Objects.requireNonNull(transcript).cipher(DIALER, ACCEPTOR);
        }

        private RefusedException refusal(int answer, Versions theirs) {
            return switch (answer) {
                case OTHER_VERSION -> new RefusedException(self.versions().mismatch(theirs), false);
                case OTHER_SECRET -> new RefusedException(SECRETS_DIFFER, false);
                case OTHER_BROKER -> new RefusedException("another broker, or a later run of it, listens there", true);
                case NOT_A_MEMBER -> new RefusedException("it does not count this broker as a member", true);
                default -> new RefusedException("it refused the link with code " + answer, false);
            };
        }
    }

    static final class Accepting implements Side {
        private final Identity self;
        private final LongPredicate isMember;
        private @Nullable Transcript transcript;
        private long peerId;
        private long wantedId;
        private Lane lane = Lane.CONTROL;

        Accepting(Identity self, LongPredicate isMember) {
            this.self = self;
            this.isMember = isMember;
        }

        long peerId() {
            return peerId;
        }

        Lane lane() {
            return lane;
        }

        @Override
        public boolean receive(byte[] frame, Consumer<byte[]> reply) {
            if (transcript == null) {
                readHello(frame, reply);
                return false;
            }
            if (!MessageDigest.isEqual(frame, transcript.proof(DIALER))) {
                throw refuse(OTHER_SECRET, SECRETS_DIFFER, reply);
            }
            if (wantedId != self.id()) {
                throw refuse(OTHER_BROKER, "it wants another broker, or an earlier run of this one", reply);
            }
            if (!isMember.test(peerId)) {
                throw refuse(NOT_A_MEMBER, "it is not a member", reply);
            }
            byte[] proof = transcript.proof(ACCEPTOR);
            reply.accept(answer(GO_ON).writeBytes(proof).toByteArray());
            return true;
        }

        @Override
        public @Nullable FrameCipher cipher() {
            return Objects.requireNonNull(transcript).cipher(ACCEPTOR, DIALER);
        }

        private void readHello(byte[] frame, Consumer<byte[]> reply) {
            WireReader in = new WireReader(frame);
            if (in.readVarLong() != MAGIC) {
                throw new MalformedException("it does not open like a broker link");
            }
            Versions theirs = Versions.read(in);
            if (theirs.oldest() > self.versions().newest()
                    || theirs.newest() < self.versions().oldest()) {
                throw refuse(OTHER_VERSION, self.versions().mismatch(theirs), reply);
            }
            peerId = in.readVarLong();
            wantedId = in.readVarLong();
            lane = Lane.values()[in.readBelow(Lane.values().length)];
            KeyExchange keys = new KeyExchange();
            byte[] challenge = answer(GO_ON).writeBytes(keys.publicKey()).toByteArray();
            transcript = new Transcript(self.secret(), frame, challenge, keys.agree(in.readBytes()));
            reply.accept(challenge);
        }

        private RefusedException refuse(int answer, String cause, Consumer<byte[]> reply) {
            reply.accept(answer(answer).toByteArray());
            return new RefusedException(cause, answer == OTHER_BROKER || answer == NOT_A_MEMBER);
        }

        private WireWriter answer(int answer) {
            return self.versions().writeTo(new WireWriter().writeByte(answer));
        }
    }
}
