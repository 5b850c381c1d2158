package io.skipcast.client;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides where a client connects next, and how soon. It has no thread, socket or clock. */
final class ReconnectPolicy {
    /** A shorter connection counts as an attempt, so a server that accepts and then drops is not hammered. */
    static final long STEADY_MILLIS = 1000;

    private static final long NOT_CONNECTED = Long.MIN_VALUE;

    private final Rules rules;
    private final RandomGenerator random;
    private Attempt current;
    private @Nullable Address referrer;
    private int bootstrapIndex;
    private int hops;
    private long ceilingMillis;
    private long connectedAtMillis = NOT_CONNECTED;

    record Rules(
            List<Address> bootstrap, AllowedHosts allowed, int maxHops, long firstDelayMillis, long maxDelayMillis) {}

    /** What a CONNECT says about placement. */
    enum Wish {
        /** Redirect me if I belong elsewhere. */
        PLACE_ME,
        /** Take me now. I can be moved later. */
        STAY,
        /** Nothing, as a stock client would: the cluster wants me on a host that is not allowed. */
        NONE
    }

    record Attempt(Address address, Wish wish, long delayMillis) {}

    ReconnectPolicy(Rules rules, RandomGenerator random) {
        this.rules = rules;
        this.random = random;
        ceilingMillis = rules.firstDelayMillis();
        bootstrapIndex = random.nextInt(rules.bootstrap().size());
        current = new Attempt(rules.bootstrap().get(bootstrapIndex), Wish.PLACE_ME, 0);
    }

    Attempt current() {
        return current;
    }

    void connected(long nowMillis) {
        connectedAtMillis = nowMillis;
        referrer = null;
    }

    /** The broker named others, separated by spaces, in a Server Reference. */
    Attempt redirected(String reference, long nowMillis) {
        endConnection(nowMillis);
        referrer = null;
        if (++hops > rules.maxHops()) {
            return backOff(Wish.STAY);
        }
        Address target = firstAllowed(reference);
        if (target == null) {
            current = new Attempt(current.address(), Wish.NONE, 0);
        } else {
            referrer = current.address();
            current = new Attempt(target, Wish.STAY, 0);
        }
        return current;
    }

    /** The attempt failed, or the connection broke. */
    Attempt failed(long nowMillis) {
        boolean wasConnected = endConnection(nowMillis);
        if (referrer == null) {
            return backOff(wasConnected ? Wish.PLACE_ME : current.wish());
        }
        current = new Attempt(referrer, Wish.STAY, 0);
        referrer = null;
        return current;
    }

    private boolean endConnection(long nowMillis) {
        if (connectedAtMillis == NOT_CONNECTED) {
            return false;
        }
        if (nowMillis - connectedAtMillis >= STEADY_MILLIS) {
            hops = 0;
            ceilingMillis = rules.firstDelayMillis();
        }
        connectedAtMillis = NOT_CONNECTED;
        return true;
    }

    private Attempt backOff(Wish wish) {
        Address next = nextBootstrap();
        if (next.equals(current.address())) {
            next = nextBootstrap();
        }
        // Any delay up to the ceiling, so that the clients of a dead broker do not come back together.
        current = new Attempt(next, wish, 1 + random.nextLong(ceilingMillis));
        ceilingMillis = Math.min(2 * ceilingMillis, rules.maxDelayMillis());
        hops = 0;
        return current;
    }

    private Address nextBootstrap() {
        bootstrapIndex = (bootstrapIndex + 1) % rules.bootstrap().size();
        return rules.bootstrap().get(bootstrapIndex);
    }

    /** A redirect never changes the scheme, so it cannot take the credentials out of TLS. */
    private @Nullable Address firstAllowed(String reference) {
        Address here = current.address();
        for (String text : reference.split(" ")) {
            try {
                Address address = Address.parse(text, here.scheme().isSecure(), here.port());
                if (address.scheme() == here.scheme() && rules.allowed().contains(address.host())) {
                    return address;
                }
            } catch (IllegalArgumentException notAnAddress) {
                continue;
            }
        }
        return null;
    }
}
