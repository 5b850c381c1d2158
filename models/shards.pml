/*
 * How one shard passes from view to view: io.skipcast.node.storage. See docs/invariants.md.
 *
 * It relies on what views.pml shows: views serve one after another, and each includes a broker with the ShardTable of
 * the last that served, or a later one. Any such list of members may come next, at any moment. That ends the old
 * view's messages, as Peers does. Whatever a broker that is left out still does, it could have done just before, so it
 * takes no more steps.
 */
#include "common.h"

#ifndef BROKERS
#define BROKERS 3
#endif
#ifndef VIEWS
#define VIEWS 3     /* The highest view number. View 1 is active at the start. */
#endif
#ifndef WRITES
#define WRITES 1
#endif
#ifndef POWER_LOSSES
#define POWER_LOSSES 0
#endif

/* Seeded mistakes, chosen with -DMISTAKE=name */
#define STANDBY_NOT_AWAITED       1
#define STAMP_IGNORED             2
#define COMPLETE_BEFORE_BACKFILL  3
#define OLD_STANDBY_DROPPED_EARLY 4
#define OLD_OWNER_STAYS_OPEN      5
#define OLD_OWNER_STILL_ANSWERS   6
#define POWER_LOSS_IGNORED        7
#ifndef MISTAKE
#define MISTAKE 0
#endif

/* Copy.complete: the view that stamped it, or 0 if there is none, and its set of writes */
typedef Copy {
    byte epoch;
    byte writes
}

typedef Broker {
    Copy copy;
    Copy forced;   /* What a power loss leaves */
    byte table;    /* ShardTable.view, on the disk */
    byte joined;   /* The first view of this incarnation, or 0 before that */
    bool open;     /* Whether OwnedShards has the shard */
    byte log;      /* The writes of the open shard */
    byte waiting;  /* Those whose answers wait in Batches or at the LeaseGate */
    byte appended  /* The writes of this view that it has on its disk */
}

Broker broker[BROKERS];

/* The current view, and its ShardPlan.Assignment */
byte number = 1, members, owner, standbys;
byte upToDate;          /* The standbys that had a whole copy, and have yet to be filled again */
byte closedFiles;       /* The writes that the owner had when it stamped the shard */
byte applied, settled;  /* Who has done ShardTakeover.apply, and who has stored the view as active */
bool stalled;           /* Only a new view can follow. */

/* What the invariants speak of */
byte written, acknowledged, powerLosses;
byte lastServed = 1;
byte failed;            /* The holders that have failed since Storage.replicated was last true */

hidden byte i, set, last, newest, best;
hidden byte oneOwner, stampedCopiesHaveEveryWrite, ownerHasEveryWrite, oneFailureLosesNothing;

#define me           broker[b]
#define HOLDERS      (ONLY(owner) | standbys)
#define LED          HAS(applied, owner)
#define ACTIVE       (!stalled && settled == members)
#define COMPLETE(x)  (broker[x].copy.epoch == number)
#define PROGRESS(x)  (8 * broker[x].copy.epoch + SIZE(broker[x].copy.writes)) /* ShardPlanner.BY_PROGRESS */

/* Leaves in `set` the brokers i for which a condition holds. */
inline those(condition) {
    set = 0;
    for (i : 0 .. BROKERS - 1) {
        set = set | ((condition) << i)
    }
}

/* OwnedShards.close. The answers that still wait are those of a ViewScope that has ended. */
inline close(x) {
    x.open = false;
    x.log = 0;
    x.waiting = (MISTAKE == OLD_OWNER_STILL_ANSWERS -> x.waiting : 0)
}

/* ViewScope.end */
inline endView() {
    for (i : 0 .. BROKERS - 1) {
        broker[i].appended = 0
    }
    owner = 0;
    standbys = 0;
    upToDate = 0;
    closedFiles = 0;
    applied = 0;
    settled = 0;
    stalled = true
}

/* A crash or an eviction, which leaves only the disk */
inline stop(x) {
    close(broker[x]);
    broker[x].waiting = 0;
    broker[x].joined = 0;
    failed = failed | ((broker[x].copy.epoch >= lastServed) << x)
}

/* Cluster.install, up to the inventories of ShardTakeover.start, which wait for the WriteQueue */
inline install(next) {
    printf("view %d is the set %d\n", number + 1, next);
    number++;
    members = next;
    for (i : 0 .. BROKERS - 1) {
        if
        :: !HAS(members, i) -> stop(i)
        :: else ->
            broker[i].joined = (broker[i].joined == 0 -> number : broker[i].joined);
            broker[i].copy.writes = broker[i].copy.writes | broker[i].log
        fi
    }
    endView()
}

/* ShardPlanner.carryOver and take. With no whole copy the view waits, and then reports the loss. */
inline findEligible(eligible) {
    last = 0;
    newest = 0;
    best = 0;
    for (i : 0 .. BROKERS - 1) {
        if
        :: HAS(members, i) ->
            last = (broker[i].table > last -> broker[i].table : last);
            newest = (broker[i].copy.epoch > newest -> broker[i].copy.epoch : newest);
            best = (PROGRESS(i) > best -> PROGRESS(i) : best)
        :: else
        fi
    }
    last = (MISTAKE == STAMP_IGNORED -> 1 : last);
    stalled = newest < last;
    INVARIANT(oneFailureLosesNothing, !stalled || SIZE(failed) > 1);
    those(!stalled && HAS(members, i) && (broker[i].copy.epoch >= last || broker[i].open));
    upToDate = set;
    /* ShardPlanner.mayHaveLostWrites */
    those(broker[i].joined > last && PROGRESS(i) < best && MISTAKE != POWER_LOSS_IGNORED);
    eligible = upToDate & ~set
}

/* ShardPlacement.next, for any wishes: the complete copies stay until the wanted ones are complete too. */
inline assign(eligible, wanted) {
    standbys = (WITHIN(wanted, eligible) || MISTAKE == OLD_STANDBY_DROPPED_EARLY -> wanted : wanted | eligible);
    standbys = standbys & ~ONLY(owner);
    upToDate = upToDate & standbys;
    printf("%d is the owner, and the standbys are the set %d\n", owner, standbys);
    /* The others have nothing to open or close. */
    those(i == owner || broker[i].open);
    applied = members & ~set;
    if
    :: powerLosses > 0 && SIZE(failed) > 1 && !WITHIN(acknowledged, broker[owner].copy.writes) ->
        /* A power loss and a second failure may cost writes, as storage.fsync allows. The run ends here. */
        number = VIEWS;
        endView()
    :: else -> INVARIANT(ownerHasEveryWrite, WITHIN(acknowledged, broker[owner].copy.writes))
    fi
}

/* ShardTakeover.apply. The owner goes on to OwnedShards.load, Shard.lead and Backfill.start. */
inline apply() {
    printf("%d applies the plan\n", b);
    applied = applied | ONLY(b);
    if
    :: b == owner ->
        me.log = me.log | me.copy.writes;
        me.open = true;
        me.copy.epoch = number;
        closedFiles = me.log
    :: b != owner && MISTAKE == OLD_OWNER_STAYS_OPEN
    :: else -> close(me)
    fi
}

/* Backfill.sendChunk for the last time, and Copy.findComplete. Until now the copy's earlier manifest counted. */
inline fill() {
    printf("%d has a complete copy\n", b);
    me.copy.epoch = number;
    me.copy.writes = me.appended | (MISTAKE == COMPLETE_BEFORE_BACKFILL -> me.copy.writes : closedFiles);
    upToDate = upToDate & ~ONLY(b)
}

/* Storage.store of an active view, which first forces the copies */
inline settle() {
    printf("%d stores the view as active\n", b);
    me.table = number;
#if POWER_LOSSES > 0
    me.forced.epoch = me.copy.epoch;
    me.forced.writes = me.copy.writes;
#endif
    settled = settled | ONLY(b);
    lastServed = (ACTIVE -> number : lastServed)
}

/* Batches.release and LeaseGate.release. A standby that is still being filled answers too. */
inline acknowledge() {
    set = me.waiting;
    for (i : 0 .. BROKERS - 1) {
        if
        :: b == owner && HAS(HOLDERS, i) && (i == owner || MISTAKE != STANDBY_NOT_AWAITED) ->
            set = set & (closedFiles | broker[i].appended)
        :: else
        fi
    }
    printf("%d acknowledges the set %d\n", b, set);
    acknowledged = acknowledged | set;
    me.waiting = me.waiting & ~set
}

proctype Member(byte b) {
end:
    do
    :: d_step { !stalled && HAS(members & ~applied, b) -> apply() }
    :: d_step { !stalled && LED && HAS(standbys & applied, b) && !COMPLETE(b) -> fill() }
    /* The round ADOPTED waits for Backfill.fillAtOnce of the standbys that were up to date. */
    :: d_step { !stalled && applied == members && upToDate == 0 && HAS(members & ~settled, b) -> settle() }
    /* Storage.activated deletes a copy that the view does not use. */
    :: d_step { ACTIVE && HAS(members & ~HOLDERS, b) && me.copy.epoch != 0 ->
        printf("%d deletes its copy\n", b);
        me.copy.epoch = 0;
        me.copy.writes = 0;
        me.forced.epoch = 0;
        me.forced.writes = 0
    }

    /* Shard.append or put, and Storage.whenStored */
    :: d_step { !stalled && LED && b == owner && written < WRITES ->
        printf("%d makes write %d\n", b, written);
        me.log = me.log | ONLY(written);
        me.waiting = me.waiting | ONLY(written);
        written++
    }
    /* Batches.send, and Copies.write on the owner or for a Standby.Append */
    :: d_step { !stalled && LED && HAS(HOLDERS & applied, b) && me.appended != (broker[owner].log & ~closedFiles) ->
        printf("%d stores the writes so far\n", b);
        me.appended = broker[owner].log & ~closedFiles;
        me.copy.writes = me.copy.writes | (COMPLETE(b) -> me.appended : 0)
    }
    :: d_step { ACTIVE && me.waiting != 0 -> acknowledge() }

    :: d_step { number < VIEWS && me.joined != 0 -> printf("%d crashes\n", b); stop(b); endView() }
#if POWER_LOSSES > 0
    :: d_step { number < VIEWS && me.joined != 0 && powerLosses < POWER_LOSSES ->
        printf("%d loses power\n", b);
        stop(b);
        endView();
        powerLosses++;
        me.copy.epoch = me.forced.epoch;
        me.copy.writes = me.forced.writes
    }
#endif
    od
}

/* Every member works out the same plan. Here it is any plan that promotes an eligible copy. */
proctype Planner() {
    byte next, eligible, wanted;
end:
    do
    :: atomic {
        number < VIEWS ->
        choose(next, 1, FIRST(BROKERS));
        d_step {
            those(broker[i].table >= lastServed);
            next = (next & set -> next : set);
            install(next);
            findEligible(eligible)
        }
        if
        :: !stalled ->
            choose(owner, 0, BROKERS - 1);
            choose(wanted, 1, FIRST(BROKERS));
            d_step {
                /* A choice that is not open falls back on one that is. */
                do
                :: !HAS(eligible, owner) -> owner = (owner + 1) % BROKERS
                :: else -> break
                od;
                wanted = wanted & members & ~ONLY(owner);
                wanted = (wanted == 0 -> members : wanted);
                assign(eligible, wanted)
            }
        :: else
        fi;
        next = 0;
        eligible = 0;
        wanted = 0
    }
    od
}

#define SERVES_WITH(x) (ACTIVE && owner == x && acknowledged != 0 && WITHIN(acknowledged, closedFiles))

proctype Observer() {
end:
    do
    :: d_step {
        ACTIVE ->
        those(broker[i].open);
        INVARIANT(oneOwner, set == ONLY(owner));
        those(COMPLETE(i) && !WITHIN(acknowledged, broker[i].copy.writes));
        INVARIANT(stampedCopiesHaveEveryWrite, set == 0);
        /* Storage.replicated */
        those(COMPLETE(i));
        failed = (standbys != 0 && WITHIN(HOLDERS, set) -> 0 : failed)
    }

    /* Spin lists each of these that no run reaches. */
    :: atomic { SERVES_WITH(1) && !HAS(members, 0) -> printf("the standby has taken over from a failed owner\n") }
    :: atomic { SERVES_WITH(0) && broker[0].joined > 1 && broker[1].joined > 1 ->
        printf("both holders have restarted from their disks\n") }
    :: atomic { ACTIVE && HAS(standbys, 2) && !COMPLETE(2) && (acknowledged & broker[2].appended) != 0 ->
        printf("a write is acknowledged during a backfill\n") }
    :: atomic { ACTIVE && (broker[owner].waiting & closedFiles) != 0 ->
        printf("an answer waits through a view change\n") }
    :: atomic { stalled && members == ONLY(2) && broker[2].joined == 1 && applied == 0 ->
        printf("a view waits, since it has no whole copy\n") }
#if VIEWS > 2
    :: atomic { SERVES_WITH(2) && broker[0].joined == 1 -> printf("a new standby has taken over from a live owner\n") }
#endif
#if POWER_LOSSES > 0
    :: atomic { SERVES_WITH(1) && powerLosses > 0 && broker[0].joined == number && COMPLETE(0) ->
        printf("an owner is back as a standby after a power loss\n") }
#endif
    od
}

/* Broker 0 owns the shard, and broker 1 is its standby. */
init {
    byte b;
    atomic {
        members = FIRST(BROKERS);
        applied = members;
        settled = members;
        standbys = ONLY(1);
        broker[owner].open = true;
        for (b : 0 .. BROKERS - 1) {
            me.table = 1;
            me.joined = 1;
            me.copy.epoch = HAS(HOLDERS, b);
            me.forced.epoch = (POWER_LOSSES > 0 -> me.copy.epoch : 0);
            run Member(b)
        }
        run Planner();
        run Observer()
    }
}
