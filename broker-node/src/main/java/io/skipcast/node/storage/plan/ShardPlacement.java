package io.skipcast.node.storage.plan;

import io.skipcast.node.membership.Member;
import io.skipcast.node.storage.log.Manifest;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Where a shard should be, and the next step towards that. A shard never leaves a complete copy for an incomplete one:
 * the broker that should have it first joins as a further standby, and takes over in a later view.
 */
public final class ShardPlacement {
    private final List<Member> members;
    private final Set<Long> draining;
    private final int standbys;
    private final long worthMovingBytes;

    /** A shard's owner, and the brokers that follow its writes. */
    public record Holders(Member owner, Set<Member> standbys) {
        public boolean include(long memberId) {
            return owner.id() == memberId || standbys.stream().anyMatch(member -> member.id() == memberId);
        }
    }

    /** A shard smaller than {@code worthMovingBytes} stays where it is. */
    public ShardPlacement(List<Member> members, Set<Long> draining, int copies, long worthMovingBytes) {
        this.members = members;
        this.draining = draining;
        this.standbys = copies - 1;
        this.worthMovingBytes = worthMovingBytes;
    }

    /** Retained slots are spread over the brokers. Sessions belong with the broker that took them in, if it is there. */
    Optional<Member> idealOwner(Manifest.Identity shard) {
        Stream<Member> candidates = staying().stream();
        return shard.slot() == Manifest.Identity.SESSIONS
                ? candidates
                        .filter(member -> member.name().equals(shard.home()))
                        .findFirst()
                : candidates.max(byScore(shard));
    }

    /** {@code now} has only standbys whose copies are complete. */
    Holders next(Manifest.Identity shard, Holders now, long bytes, boolean movable) {
        Member ideal = movable ? idealOwner(shard).orElse(now.owner) : now.owner;
        Set<Member> complete = new LinkedHashSet<>(now.standbys);
        complete.add(now.owner);
        boolean large = bytes >= worthMovingBytes;
        Member owner = large && complete.contains(ideal) ? ideal : now.owner;
        Member center = large ? ideal : owner;
        // A small shard keeps the standby that it has, unless another would be further from the owner.
        Comparator<Member> preference = Comparator.<Member, Boolean>comparing(
                        member -> !draining.contains(member.id()) || complete.contains(member))
                .thenComparingInt(member -> distance(center, member))
                .thenComparing(member -> !large && complete.contains(member))
                .thenComparing(byScore(shard))
                .reversed();
        Set<Member> wanted = new LinkedHashSet<>(List.of(center));
        members.stream()
                .filter(member -> !member.equals(center))
                .sorted(preference)
                .limit(standbys)
                .forEach(wanted::add);
        if (Collections.disjoint(wanted, staying())) {
            staying().stream().min(preference).ifPresent(wanted::add);
        }
        if (!complete.containsAll(wanted)) {
            wanted.addAll(complete);
        }
        wanted.remove(owner);
        return new Holders(owner, wanted);
    }

    /** Whether a new view would change a shard's holders, now that their copies are complete. */
    public boolean wouldMove(ShardPlan.Assignment shard, long bytes, BooleanSupplier movable) {
        boolean misplaced = idealOwner(shard.identity())
                .filter(ideal -> !ideal.equals(shard.holders().owner()))
                .isPresent();
        return !next(
                        shard.identity(),
                        shard.holders(),
                        bytes,
                        misplaced && bytes >= worthMovingBytes && movable.getAsBoolean())
                .equals(shard.holders());
    }

    /** Whether all of a shard's holders are draining, while some other broker stays. */
    public boolean isDeserted(Holders holders) {
        return staying().stream().noneMatch(member -> holders.include(member.id()));
    }

    private List<Member> staying() {
        List<Member> staying = members.stream()
                .filter(member -> !draining.contains(member.id()))
                .toList();
        return staying.isEmpty() ? members : staying;
    }

    private static int distance(Member first, Member second) {
        return (first.zone().equals(second.zone()) ? 0 : 2) + (first.host().equals(second.host()) ? 0 : 1);
    }

    /** Rendezvous hashing by name, so that a broker that restarts is given the shards whose files it still has. */
    private static Comparator<Member> byScore(Manifest.Identity shard) {
        long key = shard.slot() == Manifest.Identity.SESSIONS ? shard.shardId() : shard.slot();
        return Comparator.<Member>comparingLong(member -> mix(key, member.name().hashCode()))
                .thenComparingLong(Member::id);
    }

    /** A number that looks random, and is the same on every broker. */
    static long mix(long first, long second) {
        return new SplittableRandom(new SplittableRandom(first).nextLong() + second).nextLong();
    }
}
