package io.skipcast.broker.internal.plugins;

import io.skipcast.node.model.Topics;
import java.util.List;

/** A plugin in one of its parts, with the filters of the topics that it wants there. */
record PluginRole<P>(ManagedPlugin host, P plugin, List<String> filters) {
    boolean wants(String topic) {
        for (int i = 0; i < filters.size(); i++) {
            if (Topics.matches(filters.get(i), topic)) {
                return true;
            }
        }
        return false;
    }

    static boolean anyWants(List<? extends PluginRole<?>> roles, String topic) {
        for (int i = 0; i < roles.size(); i++) {
            if (roles.get(i).wants(topic)) {
                return true;
            }
        }
        return false;
    }
}
