package io.skipcast.broker.internal.store;

import java.util.List;

/**
 * Some of what an earlier life left in its journal, decoded and ready to be taken over. Making one changes nothing, so
 * any thread may. The steps are for the core thread, in order, and each leaves a state that is fit to be stored.
 *
 * @param count how many sessions or messages the steps hold
 */
public record Estate(int count, List<Runnable> steps) {}
