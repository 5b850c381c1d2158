/* A set of up to eight small numbers is a byte. */
#define ONLY(x)      (1 << (x))
#define FIRST(count) ((1 << (count)) - 1)
#define HAS(set, x)  (((set) >> (x)) & 1)
#define WITHIN(a, b) (((a) & ~(b)) == 0)
#define LOWEST(set)  ((set) & -(set))

/* The constant lists the sizes of the sets 0 to 7, in two bits each. */
#define SIZE3(set)   ((59796 >> (2 * ((set) & 7))) & 3)
#define SIZE(set)    (SIZE3(set) + SIZE3((set) >> 3) + SIZE3((set) >> 6))

/* Goes through a variable, so that Spin names the invariant that it finds broken. */
#define INVARIANT(name, holds) name = (holds); assert(name)

/* Any value from low to high. Spin lets no d_step follow a bare select. */
inline choose(variable, low, high) {
    select (variable : low .. high);
    skip
}
