package io.skipcast.node.storage;

import java.util.List;

/**
 * Some of what an earlier life left in its journal, decoded and ready to be taken over. Making one changes nothing, so
 * any thread may. The steps are for the core thread, in order. The state between them is not fit to be stored.
 *
 * @param count how many sessions, or retained messages, were found
 */
public record Estate(int count, List<Runnable> steps) {}
