/**
 * Live placement: the leader turns the brokers' load into a plan, and each broker answers from that plan and moves its
 * clients towards it. It also gathers what operators see of the cluster. Delivery never depends on any of this.
 */
@NullMarked
package io.skipcast.node.coordinator;

import org.jspecify.annotations.NullMarked;
