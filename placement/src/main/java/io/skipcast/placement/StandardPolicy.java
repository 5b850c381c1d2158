package io.skipcast.placement;

import java.util.Locale;
import java.util.stream.Stream;

/** The policies that {@code placement.policy} names. */
public enum StandardPolicy implements WidthPolicy {
    /** The paper's threshold, unless a topic that fits one broker is served sooner there. The default. */
    THRESHOLD,
    /** The paper's threshold alone. */
    BARE_THRESHOLD,
    /** The width with the least delay, which may lie between the paper's two extremes. */
    BEST_WIDTH,
    /** Always as few brokers as hold the topic. */
    AGGREGATE,
    /** Always every broker. */
    DISTRIBUTE;

    /** The policy with this {@link #label}, in any letter case. */
    public static StandardPolicy named(String name) {
        for (StandardPolicy policy : values()) {
            if (policy.label().equalsIgnoreCase(name.strip())) {
                return policy;
            }
        }
        throw new IllegalArgumentException("unknown placement policy '" + name + "'; use one of "
                + Stream.of(values()).map(StandardPolicy::label).toList());
    }

    /** The name in the configuration. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public Decision decide(String topic, long subscribers, DelayModel model) {
        return switch (this) {
            case THRESHOLD -> guarded(subscribers, model);
            case BARE_THRESHOLD -> bare(subscribers, model);
            case BEST_WIDTH -> bestWidth(subscribers, model);
            case AGGREGATE -> new Decision(Mode.AGGREGATED, DecidedBy.POLICY, model.narrowest(subscribers));
            case DISTRIBUTE -> new Decision(Mode.DISTRIBUTED, DecidedBy.POLICY, model.widest(subscribers));
        };
    }

    private static Decision bare(long subscribers, DelayModel model) {
        return model.popularity(subscribers) > model.threshold()
                ? new Decision(Mode.DISTRIBUTED, DecidedBy.THRESHOLD, model.widest(subscribers))
                : new Decision(Mode.AGGREGATED, DecidedBy.THRESHOLD, model.narrowest(subscribers));
    }

    /** The paper charges an aggregated topic for a full broker, which a smaller topic does not cost. */
    private static Decision guarded(long subscribers, DelayModel model) {
        Decision bare = bare(subscribers, model);
        boolean overruled = bare.mode() == Mode.DISTRIBUTED
                && subscribers < model.unit()
                && model.delayMillis(subscribers, bare.width()) >= model.delayMillis(subscribers, 1);
        return overruled ? new Decision(Mode.AGGREGATED, DecidedBy.GUARD, 1) : bare;
    }

    private static Decision bestWidth(long subscribers, DelayModel model) {
        double optimum = model.costs().subscriberMillis()
                * subscribers
                * Math.log(2)
                / model.costs().hopMillis();
        int narrowest = model.narrowest(subscribers);
        int widest = model.widest(subscribers);
        int below = (int) Math.max(narrowest, Math.min(widest, optimum));
        int above = Math.min(widest, below + 1);
        int width = model.delayMillis(subscribers, above) < model.delayMillis(subscribers, below) ? above : below;
        return new Decision(width > narrowest ? Mode.DISTRIBUTED : Mode.AGGREGATED, DecidedBy.POLICY, width);
    }
}
