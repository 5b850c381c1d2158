package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.subscription.FilterOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.where.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A SUBSCRIBE on its way to its SUBACK. */
final class SubscribeRequest {
    /** More than a SUBACK's header, its packet id and the length of its properties. */
    private static final int SUBACK_OVERHEAD_BYTES = 12;

    /** One filter, with its SUBACK code so far. */
    static final class Part {
        SubscribeOptions options;
        FilterOptions with = FilterOptions.NONE;
        int code;

        /** Why it is refused, where the client is told. */
        @Nullable
        String cause;

        /** Whether it is refused only because a plugin gave no answer, so that it may pass another time. */
        boolean unjudged;

        ReplaySubscriptions.@Nullable Subscription replay;

        private Part(SubscribeOptions options) {
            this.options = options;
            code = options.qos();
        }

        Filter filter() {
            return options.filter();
        }

        int optionsWeight() {
            Expression where = with.where();
            return options.query().length() + (where == null ? 0 : where.weight());
        }

        boolean granted() {
            return code < Reason.FIRST_FAILURE;
        }

        void skipRetained() {
            options = new SubscribeOptions(
                    options.filter(),
                    options.qos(),
                    options.noLocal(),
                    options.retainAsPublished(),
                    SubscribeOptions.SendRetained.NEVER,
                    options.subscriptionId(),
                    options.query());
        }

        boolean isToCursors() {
            return filter().equals(ReplaySubscriptions.CURSORS);
        }

        /** Whether it goes to the session, as opposed to the connection or nowhere. */
        boolean isOrdinary() {
            return granted() && with.from() == null && !isToCursors();
        }
    }

    final int packetId;
    final List<Part> parts;

    /** Tells the client what was granted. */
    final Consumer<SubscribeRequest> answer;

    /** Takes back the waiting messages of the subscriptions with cursors that it replaces. */
    final List<Runnable> withdrawals = new ArrayList<>(0);

    SubscribeRequest(int packetId, List<SubscribeOptions> requested, Consumer<SubscribeRequest> answer) {
        this.answer = answer;
        this.packetId = packetId;
        parts = new ArrayList<>(requested.size());
        requested.forEach(options -> parts.add(new Part(options)));
    }

    int[] codes() {
        int[] codes = new int[parts.size()];
        Arrays.setAll(codes, i -> parts.get(i).code);
        return codes;
    }

    /** The first cause of a refusal and the first cursors, unless they would make the SUBACK too large for the client. */
    Properties properties(int maxPacketBytes) {
        Properties properties = new Properties();
        for (Part part : parts) {
            if (part.cause != null) {
                properties.add(Property.REASON_STRING, part.cause);
                break;
            }
        }
        for (Part part : parts) {
            if (part.replay != null && part.granted()) {
                properties.add(
                        Property.USER_PROPERTY, new UserProperty(PublishEncoder.CURSOR, part.replay.firstCursor));
            }
        }
        return properties.encode().length + parts.size() + SUBACK_OVERHEAD_BYTES <= maxPacketBytes
                ? properties
                : new Properties();
    }
}
