package io.skipcast.node.sim;

import io.skipcast.node.Node;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/** Takes one safeguard out of running nodes, by reflection, to show that the simulation notices its absence. */
enum Sabotage {
    NONE {
        @Override
        void applyTo(Node node) {}
    },
    /** A view goes ahead without waiting for the leases of the departed to run out. */
    NO_FENCE {
        @Override
        void applyTo(Node node) throws ReflectiveOperationException {
            Object cluster = get(node, "cluster");
            if (get(cluster, "afterFence") != null) {
                ((Runnable) get(cluster, "afterFence")).run();
                field(cluster, "afterFence").set(cluster, null);
            }
        }
    },
    /** A member answers the barrier at once, without waiting for what it has routed. */
    NO_HANDOVER_BARRIER {
        @Override
        void applyTo(Node node) throws ReflectiveOperationException {
            for (Object queue : List.copyOf(((Map<?, ?>) get(node, "router", "pipeline", "publishers")).values())) {
                List<?> waiters = (List<?>) get(queue, "last", "afterwards");
                // A countdown is the barrier's. The rest wait for one publisher.
                for (Object waiter : List.copyOf(waiters)) {
                    if (waiter.getClass().getName().contains("Countdown")) {
                        waiters.remove(waiter);
                        ((Runnable) waiter).run();
                    }
                }
            }
        }
    },
    /** A leaving key lets operations through its gap. */
    NO_PARKING {
        @Override
        void applyTo(Node node) throws ReflectiveOperationException {
            Object graph = get(node, "router", "overlay", "graph");
            if (graph != null) {
                Method disable = graph.getClass().getDeclaredMethod("disableParking");
                disable.setAccessible(true);
                disable.invoke(graph);
            }
        }
    };

    abstract void applyTo(Node node) throws ReflectiveOperationException;

    void apply(Node node) {
        try {
            applyTo(node);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The code has changed under " + this, e);
        }
    }

    private static Object get(Object start, String... path) throws ReflectiveOperationException {
        Object value = start;
        for (String name : path) {
            value = field(value, name).get(value);
        }
        return value;
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
