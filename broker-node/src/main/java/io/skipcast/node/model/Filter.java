package io.skipcast.node.model;

/** A topic filter, with the group of a shared subscription, which is empty for an ordinary one. */
public record Filter(String pattern, String group) {
    private static final String SHARE = "$share/";

    /** Reads a filter as a client writes it. The exception's message says what is wrong with it. */
    public static Filter parse(String text) {
        Filter filter = new Filter(text, "");
        if (text.startsWith(SHARE)) {
            int slash = text.indexOf('/', SHARE.length());
            String group = slash < 0 ? "" : text.substring(SHARE.length(), slash);
            if (Topics.nameProblem(group) != null) {
                throw new IllegalArgumentException(
                        "a shared subscription reads $share/group/filter, with no + or # in the group");
            }
            filter = new Filter(text.substring(slash + 1), group);
        }
        String problem = Topics.filterProblem(filter.pattern);
        if (problem == null && filter.shared()) {
            // The group is part of the filter's key too.
            problem = Topics.filterProblem(filter.group);
        }
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        }
        return filter;
    }

    public boolean shared() {
        return !group.isEmpty();
    }

    @Override
    public String toString() {
        return shared() ? SHARE + group + "/" + pattern : pattern;
    }
}
