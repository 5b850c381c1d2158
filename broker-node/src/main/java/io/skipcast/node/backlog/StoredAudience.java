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

    private final SessionShard shard;
    private final OpenRuns openRuns;
    private final Roster<Member> members = new Roster<>();
    private @Nullable Run open;
    /** How many of its members are in other audiences too, or have been. */
    private int mixedMembers;

    public StoredAudience(SessionShard shard) {
        this.shard = shard;
        openRuns = shard.context.openRuns;
    }

    /** The session must have a sender by the next message, and keep it until it leaves. */
    public Audience.Seat join(Backlog backlog, DeliveryOptions options) {
        flush();
        Member member = new Member(backlog, options);
        members.add(member);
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
        if (open == null) {
            openRuns.opening(this, mixedMembers > 0);
            open = new Run(false);
        }
        if (open.add(shard.storedAs(), message).bytes() >= MAX_RUN_BYTES) {
            flush();
        }
    }

    void flush() {
        Run run = open;
        if (run == null) {
            return;
        }
        open = null;
        // Backwards, since an offer can make its own session leave.
        for (int i = members.size() - 1; i >= 0; i--) {
            Member member = members.get(i);
            Objects.requireNonNull(member.backlog.sender).offer(run, member.options);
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
