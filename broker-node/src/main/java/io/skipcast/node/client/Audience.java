package io.skipcast.node.client;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Roster;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Subscribers that a message reaches with one hand-off for each event loop. Joining and leaving cost the same at any size.
 * Use it on the node's thread.
 */
public final class Audience {
    private final List<Part> parts = new ArrayList<>(1);

    /** An event loop that serves connections. */
    @FunctionalInterface
    public interface Host {
        Section newSection();
    }

    /** A host's own list of its members of one audience. It acts on these calls in order with those to its clients. */
    public interface Section {
        void add(ConnectedClient client, DeliveryOptions options);

        /** The last member takes that place. */
        void remove(int place);

        void deliver(InternalMessage message);
    }

    /** A subscriber's hold on its place. */
    @FunctionalInterface
    public interface Seat {
        void leave();
    }

    public boolean isEmpty() {
        return parts.isEmpty();
    }

    public Seat join(ConnectedClient client, DeliveryOptions options) {
        Member member = new Member(partOf(client.host()), client, options);
        member.part.add(member);
        return member;
    }

    public void deliver(InternalMessage message) {
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).deliver(message);
        }
    }

    private Part partOf(@Nullable Host host) {
        for (Part part : parts) {
            if (part.host == host) {
                return part;
            }
        }
        Part part = new Part(host);
        parts.add(part);
        return part;
    }

    private static final class Member extends Roster.Entry implements Seat {
        final Part part;
        final ConnectedClient client;
        final DeliveryOptions options;

        Member(Part part, ConnectedClient client, DeliveryOptions options) {
            this.part = part;
            this.client = client;
            this.options = options;
        }

        @Override
        public void leave() {
            part.remove(this);
        }
    }

    /** The members on one host, or those that have none. */
    private final class Part {
        final @Nullable Host host;
        private final Roster<Member> members = new Roster<>();
        /** Made for the second member, since many audiences never have one. */
        private @Nullable Section section;

        Part(@Nullable Host host) {
            this.host = host;
        }

        void add(Member member) {
            if (section == null && host != null && members.size() == 1) {
                section = host.newSection();
                section.add(members.get(0).client, members.get(0).options);
            }
            members.add(member);
            if (section != null) {
                section.add(member.client, member.options);
            }
        }

        void remove(Member member) {
            int place = members.remove(member);
            if (members.size() == 0) {
                parts.remove(this);
            } else if (section != null) {
                section.remove(place);
            }
        }

        void deliver(InternalMessage message) {
            if (section != null) {
                section.deliver(message);
                return;
            }
            for (int i = 0; i < members.size(); i++) {
                members.get(i).client.deliver(message, members.get(i).options);
            }
        }
    }
}
