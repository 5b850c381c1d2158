/*
 * How brokers agree on views and come to serve them: io.skipcast.node.membership. See docs/invariants.md.
 *
 * A message is a fact that its receiver may act on at any later time, or never. That covers delays, freezes and
 * partitions, one-way ones too. Hazelcast and the heartbeats only suggest members, so any list may be proposed.
 *
 * Leases are as long as they can be: a grant begins as soon as it may, and runs until somebody waits it out.
 */
#include "common.h"

#ifndef BROKERS
#define BROKERS 3
#endif
#ifndef VIEWS
#define VIEWS 3     /* The highest view number. View 1 is active at the start. */
#endif
#ifndef RESTARTS
#define RESTARTS 0
#endif
#ifndef DRAINS
#define DRAINS 0
#endif

/* Seeded mistakes, chosen with -DMISTAKE=name */
#define NO_FENCE               1
#define ANY_HALF_IS_A_MAJORITY 2
#define ATTEMPTS_IGNORED       3
#define FOUNDED_WITHOUT_ALL    4
#define DRAIN_HEARD_FROM_LATER_VIEW 5
#ifndef MISTAKE
#define MISTAKE 0
#endif

#define IDS (BROKERS + RESTARTS)

/* Members are sets of ids, and a lower id is older. A history is a set of view numbers. */
typedef View {
    byte members;
    byte promisers;
    bool agreed;
    byte history;   /* The last active view, and the attempts since */
    byte base;      /* The former, or 0 */
    byte veterans;  /* The promisers that have installed some view */
    byte past;      /* The latest record on the others' disks */
    byte departed;
    byte drained;
    byte fenced;    /* Who has reported ViewActivation.Round.ADOPTED, which follows its fence */
    byte settled    /* and SETTLED */
}

typedef Broker {
    byte id;
    byte promised;
    byte installed; /* 0 for a newcomer */
    byte history;
    byte base;
    byte drained;
    bool left;
    byte table;     /* On the disk: ShardTable.view */
    byte stored     /* On the disk: twice a view's number, plus 1 if it is active, which is ViewRecord.BY_AGE */
}

View view[VIEWS + 1];
Broker broker[BROKERS];
byte nameOf[IDS];   /* The broker that an id is an incarnation of */
byte grantors[IDS]; /* Those whose lease to an id may still be running */
byte lastServed = 1;
byte restarts, drains;

hidden byte i, j, names, holders, servingViews;
hidden byte allowed, oneViewServes, remembersLastView;

#define me          broker[b]
#define current     view[me.installed]
#define proposal    view[n]
#define NUMBER(rec) ((rec) / 2)
#define IS_ACTIVE(n) (n != 0 && view[n].settled == view[n].members)

/* ViewRecord.hasMajority */
#define MAJORITY(voters, present) \
    (2 * SIZE((voters) & (present)) + \
     ((present) & (MISTAKE == ANY_HALF_IS_A_MAJORITY -> (voters) : LOWEST(voters)) -> 1 : 0) > SIZE(voters))

/* Cluster.serving and Membership.leaseRenewed */
#define SERVES(x) \
    (IS_ACTIVE(x.installed) && !x.left && MAJORITY(view[x.installed].members & ~x.drained, grantors[x.id]))

inline findNames(ids) {
    names = 0;
    for (j : 0 .. IDS - 1) {
        names = names | (HAS(ids, j) << nameOf[j])
    }
}

/* ViewAgreement.onPrepare, and the proposer's onPromise with ViewPlanner.merge */
inline promise() {
    printf("%d promises view %d of the set %d\n", me.id, n, proposal.members);
    me.promised = n;
    proposal.promisers = proposal.promisers | ONLY(me.id);
    if
    :: me.installed == 0 ->
        proposal.past = (me.stored > proposal.past -> me.stored : proposal.past)
    :: else ->
        proposal.veterans = proposal.veterans | ONLY(me.id);
        proposal.drained = proposal.drained | me.drained;
        proposal.base = (me.base > proposal.base -> me.base : proposal.base);
        proposal.history = (proposal.history | me.history) & ~FIRST(proposal.base)
    fi
}

/* ViewPlanner.succeed */
inline succeed() {
    allowed = true;
    holders = 0;
    for (i : 1 .. VIEWS) {
        if
        :: HAS(proposal.history, i) ->
            holders = holders | view[i].members;
            proposal.departed = proposal.departed | view[i].members | (i == proposal.base -> 0 : view[i].departed);
            if
            :: proposal.base == 0 -> allowed = allowed && WITHIN(view[i].members, proposal.members)
            :: proposal.base != 0 && MISTAKE == ATTEMPTS_IGNORED && i != proposal.base
            :: else -> allowed = allowed && MAJORITY(view[i].members & ~proposal.drained, proposal.members)
            fi
        :: else
        fi
    }
    allowed = allowed && WITHIN(proposal.veterans, holders);
    proposal.departed = proposal.departed & ~proposal.members
}

/* ViewPlanner.found, after a stop of the whole cluster */
inline found() {
    i = NUMBER(proposal.past);
    proposal.departed = view[i].members | (proposal.past % 2 -> 0 : view[i].departed);
    findNames(proposal.departed);
    holders = names;
    findNames(proposal.members);
    allowed = i != 0 && (WITHIN(holders, names) || MISTAKE == FOUNDED_WITHOUT_ALL)
}

/* The end of ViewAgreement.onPromise */
inline decide() {
    if
    :: proposal.veterans != 0 -> succeed()
    :: else -> found()
    fi;
    proposal.agreed = allowed;
    proposal.drained = proposal.drained & proposal.departed;
    proposal.veterans = 0;
    proposal.past = 0
}

/* Cluster.install and Membership.install. Membership.grantsLeaseTo now holds for the view's members. */
inline install() {
    printf("%d installs view %d\n", me.id, me.promised);
    me.installed = me.promised;
    me.history = current.history | ONLY(me.installed);
    me.base = current.base;
    for (i : 0 .. IDS - 1) {
        grantors[i] = grantors[i] | (HAS(current.members, i) << me.id)
    }
    me.drained = me.drained | current.drained
}

/* Cluster.store, then passFence. Membership.fenceNanos also waits out the grants of those that have drained. */
inline fence() {
    printf("%d passes the fence of view %d\n", me.id, me.installed);
    me.stored = 2 * me.installed;
    for (i : 0 .. IDS - 1) {
        if
        :: HAS(current.departed & ~me.drained, i) && MISTAKE != NO_FENCE ->
            grantors[i] = grantors[i] & ~(ONLY(me.id) | me.drained)
        :: else
        fi
    }
    current.fenced = current.fenced | ONLY(me.id);
    if
    :: current.fenced == current.members && me.installed > lastServed ->
        findNames(current.members);
        holders = 0;
        for (i : 0 .. BROKERS - 1) {
            holders = holders | ((broker[i].table >= lastServed) << i)
        }
        INVARIANT(remembersLastView, (holders & names) != 0)
    :: else
    fi
}

/* Cluster.roundCompleted(ADOPTED) and Membership.activate. With the last report, the members are ACTIVE. */
inline settle() {
    printf("%d stores view %d as active\n", me.id, me.installed);
    me.base = me.installed;
    me.history = ONLY(me.installed);
    me.drained = me.drained & current.members;
    me.stored = 2 * me.installed + 1;
    me.table = me.installed;
    current.settled = current.settled | ONLY(me.id);
    lastServed = (IS_ACTIVE(me.installed) && me.installed > lastServed -> me.installed : lastServed)
}

/* A crash or an eviction. The constructor of Membership has only the disk, so promises are forgotten. */
inline restart() {
    printf("%d restarts as %d\n", me.id, BROKERS + restarts);
    me.id = BROKERS + restarts;
    nameOf[me.id] = b;
    restarts++;
    me.promised = NUMBER(me.stored);
    me.installed = 0;
    me.history = 0;
    me.base = 0;
    me.drained = 0;
    me.left = false
}

/* Membership.heard and noteDrained: a heartbeat names those that have left, its sender among them. */
inline hear(sender) {
    printf("%d hears a heartbeat of %d\n", me.id, sender.id);
    holders = 0;
    for (i : 1 .. VIEWS) {
        holders = holders | (HAS(me.history, i) -> view[i].members : 0)
    }
    /* The leaver may have voted for a view that this broker does not know. */
    holders = (sender.installed <= me.installed || MISTAKE == DRAIN_HEARD_FROM_LATER_VIEW -> holders : 0);
    me.drained = me.drained | ((sender.drained | (sender.left << sender.id)) & holders & ~ONLY(me.id))
}

proctype Member(byte b) {
    byte n;
end:
    do
    :: atomic {
        !me.left && me.promised < VIEWS ->
        choose(n, 2, VIEWS);
        d_step {
            if
            :: HAS(proposal.members, me.id) && n > me.promised &&
                    (proposal.members & (current.departed | me.drained)) == 0 ->
                promise();
                if
                :: proposal.promisers == proposal.members -> decide()
                :: else
                fi
            :: else
            fi;
            n = 0
        }
    }
    :: d_step { me.promised > me.installed && view[me.promised].agreed && HAS(view[me.promised].members, me.id) &&
            !me.left -> install() }
    :: d_step { me.installed != 0 && !HAS(current.fenced, me.id) -> fence() }
    :: d_step { me.installed != 0 && current.fenced == current.members && !HAS(current.settled, me.id) &&
            me.promised == me.installed -> settle() }
#if RESTARTS > 0
    :: d_step { restarts < RESTARTS -> restart() }
    /* The view reached the disk, but the fence was not passed. */
    :: d_step { restarts < RESTARTS && me.installed > NUMBER(me.stored) -> me.stored = 2 * me.installed; restart() }
#endif
#if DRAINS > 0
    /* Cluster.leave */
    :: d_step { drains < DRAINS && !me.left ->
        printf("%d leaves\n", me.id);
        drains++;
        me.left = true
    }
    :: atomic { drains > 0 && !me.left -> choose(n, 0, BROKERS - 1); d_step { hear(broker[n]); n = 0 } }
#endif
    od
}

/* ViewAgreement.consider. Proposals overlap, and their messages arrive in any order. */
proctype Proposer() {
    byte n = 2, chosen;
end:
    do
    :: atomic {
        n <= VIEWS ->
        choose(chosen, 1, FIRST(BROKERS));
        d_step {
            for (i : 0 .. BROKERS - 1) {
                proposal.members = proposal.members | (HAS(chosen, i) << broker[i].id)
            }
            chosen = 0;
            n++
        }
    }
    od
}

#define SERVED_AFTER(earlier) (lastServed == VIEWS && HAS(view[VIEWS].history, earlier))

proctype Observer() {
end:
    do
    :: d_step {
        servingViews = 0;
        for (i : 0 .. BROKERS - 1) {
            servingViews = servingViews | (SERVES(broker[i]) << broker[i].installed)
        }
        INVARIANT(oneViewServes, WITHIN(servingViews, ONLY(lastServed)))
    }

    /* Spin lists each of these that no run reaches. */
    :: atomic { lastServed > 1 && broker[0].installed == 1 && !SERVES(broker[0]) && SERVES(broker[1]) ->
        printf("a broker that is cut off has lost its lease, and the rest serve\n") }
    :: atomic { SERVED_AFTER(1) && SERVED_AFTER(2) -> printf("a view serves after an attempt that failed\n") }
    :: atomic { SERVED_AFTER(2) && !IS_ACTIVE(2) && view[VIEWS].base == 2 ->
        printf("a view follows one that only some members stored as active\n") }
    :: atomic { SIZE(view[lastServed].members) > SIZE(view[1].members) -> printf("a newcomer has joined\n") }
    :: atomic { view[lastServed].members == 1 && view[1].members == 3 -> printf("the older half serves\n") }
#if RESTARTS > 0
    :: atomic { view[lastServed].members >= ONLY(BROKERS) -> printf("a broker has restarted and rejoined\n") }
#endif
#if RESTARTS > 1
    :: atomic { lastServed > 1 && view[lastServed].history == 0 -> printf("the cluster has started from its disks\n") }
#endif
#if DRAINS > 0
    :: atomic { view[lastServed].members == 2 && view[1].members == 3 ->
        printf("the younger half serves, since the older has drained\n") }
#endif
    od
}

init {
    byte b, founders;
    atomic {
        choose(founders, 2, BROKERS);
        view[1].members = FIRST(founders);
        view[1].fenced = FIRST(founders);
        view[1].settled = FIRST(founders);
        for (b : 0 .. BROKERS - 1) {
            me.id = b;
            nameOf[b] = b;
            if
            :: b < founders ->
                me.promised = 1;
                me.installed = 1;
                me.history = ONLY(1);
                me.base = 1;
                me.table = 1;
                me.stored = 2 * 1 + 1;
                grantors[b] = FIRST(founders)
            :: else
            fi;
            run Member(b)
        }
        printf("view 1 is the set %d\n", view[1].members);
        run Proposer();
        run Observer()
    }
}
