package io.skipcast.node.backlog;

import io.skipcast.node.client.Audience;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Roster;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Connected sessions of one shard that take the same feed. A message only lengthens its open {@link Run}, whatever the size of
 * the audience. Each member is offered that run when the turn ends, or sooner if {@link OpenRuns} says that order calls for it.
 */
public final class StoredAudience {
    private static final long MAX_RUN_BYTES = 128 << 10;

    /** Connections share the bytes of a large message only while it goes to one after another. */
    private static final int LARGE_BYTES = 16 << 10;

    private final SessionShard shard;
    private final OpenRuns openRuns;
    private final Roster<Member> members = new Roster<>();
    private @Nullable Run open;
    /** How many of its members are in other audiences too, or have been. */
    private int mixedMembers;

    private int membersAtQos2;

    public StoredAudience(SessionShard shard) {
        this.shard = shard;
        openRuns = shard.context.openRuns;
    }

    /** The session must have a sender by the next message, and keep it until it leaves. */
    public Audience.Seat join(Backlog backlog, DeliveryOptions options) {
        flush();
        Member member = new Member(backlog, options);
        members.add(member);
        membersAtQos2 += options.maxQos() == 2 ? 1 : 0;
        if (backlog.audiences++ == 0) {
            backlog.onlyMembership = member;
            return member;
        }
        member.mix();
        if (backlog.onlyMembership != null) {
            backlog.onlyMembership.mix();
            backlog.onlyMembership = null;
        }
        return member;
    }

    /** Takes the message that is being dispatched, if the shard has stored it. */
    public void deliver(InternalMessage message) {
        if (shard.storedAs() == 0) {
            return;
        }
        // At QoS 2 each message is sent by itself, so it is encoded once only if it has its run to itself.
        boolean alone = message.weight() >= LARGE_BYTES || (message.qos() == 2 && membersAtQos2 > 0);
        if (alone) {
            flush();
        }
        if (open == null) {
            openRuns.opening(this, mixedMembers > 0);
            open = new Run(false);
        }
        if (open.add(shard.storedAs(), message).bytes() >= MAX_RUN_BYTES || alone) {
            flush();
        }
    }

    void flush() {
        Run run = open;
        if (run == null) {
            return;
        }
        open = null;
        // Backwards, since a session that begins to pace another subscription meanwhile leaves.
        for (int i = members.size() - 1; i >= 0; i--) {
            Member member = members.get(i);
            Objects.requireNonNull(member.backlog.sender).offerRun(run, member.options);
        }
    }

    /** One session's place. */
    final class Member extends Roster.Entry implements Audience.Seat {
        private final Backlog backlog;
        private final DeliveryOptions options;
        private boolean mixed;

        private Member(Backlog backlog, DeliveryOptions options) {
            this.backlog = backlog;
            this.options = options;
        }

        StoredAudience audience() {
            return StoredAudience.this;
        }

        @Override
        public void leave() {
            flush();
            members.remove(this);
            membersAtQos2 -= options.maxQos() == 2 ? 1 : 0;
            mixedMembers -= mixed ? 1 : 0;
            backlog.audiences--;
            backlog.onlyMembership = null;
        }

        private void mix() {
            flush();
            mixed = true;
            mixedMembers++;
        }
    }
}
