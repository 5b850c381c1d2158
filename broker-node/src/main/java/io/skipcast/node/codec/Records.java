package io.skipcast.node.codec;

import io.skipcast.wire.MalformedException;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Encodes a record as its components in order, with no names or type information, so the bytes can only ever become the
 * type that the reader asked for. A component is a number, boolean, string, byte array, enum, list, map, optional or
 * record, or a {@link Writable} with a static {@code readFrom(WireReader)}.
 *
 * <p>A record is written behind its length, so it can gain components at its end: an older reader skips them, and a newer
 * one takes zero or empty for those that are missing. Any other change needs a new format version, so a test pins the {@link #shape} of every one that is sent or stored.
 */
public final class Records {
    private static final Map<Type, Codec> CODECS = new ConcurrentHashMap<>();

    private record Codec(String shape, BiConsumer<Object, WireWriter> writer, Function<WireReader, Object> reader) {}

    private Records() {}

    public static void write(Record value, WireWriter out) {
        codec(value.getClass()).writer.accept(value, out);
    }

    public static <R extends Record> R read(Class<R> type, WireReader in) {
        return type.cast(codec(type).reader.apply(in));
    }

    public static byte[] encode(Record value) {
        WireWriter out = new WireWriter();
        write(value, out);
        return out.toByteArray();
    }

    public static <R extends Record> R decode(Class<R> type, byte[] bytes) {
        WireReader in = new WireReader(bytes);
        R value = read(type, in);
        in.expectEnd();
        return value;
    }

    public static int tag(Class<?> type) {
        return Objects.requireNonNull(type.getAnnotation(Tag.class), type::getName)
                .value();
    }

    public static String shape(Class<? extends Record> type) {
        return codec(type).shape;
    }

    private static Codec codec(Type type) {
        Codec codec = CODECS.get(type);
        if (codec == null) {
            // Not computeIfAbsent, since building one codec builds others.
            codec = type instanceof ParameterizedType generic ? container(generic) : plain((Class<?>) type);
            CODECS.put(type, codec);
        }
        return codec;
    }

    private static Codec plain(Class<?> type) {
        if (type == long.class || type == Long.class) {
            return new Codec("long", (value, out) -> out.writeVarLong((Long) value), WireReader::readVarLong);
        } else if (type == int.class || type == Integer.class) {
            return new Codec("int", (value, out) -> out.writeVarLong((Integer) value), in -> (int) in.readVarLong());
        } else if (type == boolean.class) {
            return new Codec(
                    "boolean", (value, out) -> out.writeByte((Boolean) value ? 1 : 0), in -> in.readBelow(2) == 1);
        } else if (type == String.class) {
            return new Codec("string", (value, out) -> out.writeString((String) value), WireReader::readString);
        } else if (type == byte[].class) {
            return new Codec("bytes", (value, out) -> out.writeBytes((byte[]) value), WireReader::readBytes);
        } else if (type.isEnum()) {
            Object[] constants = type.getEnumConstants();
            return new Codec(
                    Arrays.toString(constants),
                    (value, out) -> out.writeVarLong(((Enum<?>) value).ordinal()),
                    in -> constants[in.readBelow(constants.length)]);
        }
        try {
            return type.isRecord() ? record(type) : writable(type);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(type + " has no encoding", e);
        }
    }

    private static Codec container(ParameterizedType type) {
        Codec item = codec(type.getActualTypeArguments()[0]);
        if (type.getRawType() == Map.class) {
            return map(item, codec(type.getActualTypeArguments()[1]));
        }
        if (type.getRawType() == Optional.class) {
            return new Codec(
                    item.shape + "?",
                    (value, out) -> writeAll(((Optional<?>) value).stream().toList(), item, out),
                    in -> in.readBelow(2) == 0 ? Optional.empty() : Optional.of(item.reader.apply(in)));
        }
        if (type.getRawType() != List.class) {
            throw new IllegalStateException(type + " has no encoding");
        }
        return new Codec(item.shape + "*", (value, out) -> writeAll((List<?>) value, item, out), in -> {
            List<Object> items = new ArrayList<>();
            for (int left = in.readCount(); left > 0; left--) {
                items.add(item.reader.apply(in));
            }
            return items;
        });
    }

    private static void writeAll(List<?> items, Codec codec, WireWriter out) {
        out.writeVarLong(items.size());
        items.forEach(item -> codec.writer.accept(item, out));
    }

    private static Codec map(Codec keys, Codec values) {
        BiConsumer<Object, WireWriter> writer = (map, out) -> {
            out.writeVarLong(((Map<?, ?>) map).size());
            ((Map<?, ?>) map).forEach((key, value) -> {
                keys.writer.accept(key, out);
                values.writer.accept(value, out);
            });
        };
        return new Codec("{" + keys.shape + ":" + values.shape + "}", writer, in -> {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (int left = in.readCount(); left > 0; left--) {
                map.put(keys.reader.apply(in), values.reader.apply(in));
            }
            return map;
        });
    }

    private static Codec record(Class<?> type) throws NoSuchMethodException {
        RecordComponent[] components = type.getRecordComponents();
        Codec[] codecs =
                Stream.of(components).map(c -> codec(c.getGenericType())).toArray(Codec[]::new);
        Method[] accessors =
                Stream.of(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
        Constructor<?> constructor = type.getDeclaredConstructor(
                Stream.of(components).map(RecordComponent::getType).toArray(Class[]::new));
        constructor.setAccessible(true);
        Method.setAccessible(accessors, true);
        BiConsumer<Object, WireWriter> writer = (value, out) -> out.writeDelimited(() -> {
            for (int i = 0; i < codecs.length; i++) {
                Method accessor = accessors[i];
                codecs[i].writer.accept(call(() -> accessor.invoke(value)), out);
            }
        });
        return new Codec(
                Stream.of(codecs).map(Codec::shape).collect(Collectors.joining(" ", "(", ")")),
                writer,
                in -> in.readDelimited(() -> {
                    Object[] values = new Object[codecs.length];
                    // One zero byte is the empty value of every type.
                    Arrays.setAll(
                            values, i -> codecs[i].reader.apply(in.remaining() > 0 ? in : new WireReader(new byte[1])));
                    return call(() -> constructor.newInstance(values));
                }));
    }

    private static Codec writable(Class<?> type) throws NoSuchMethodException {
        Method readFrom = type.getMethod("readFrom", WireReader.class);
        return new Codec(
                type.getSimpleName(),
                (value, out) -> ((Writable) value).writeTo(out),
                in -> call(() -> readFrom.invoke(null, in)));
    }

    private interface Reflective {
        Object call() throws ReflectiveOperationException;
    }

    private static Object call(Reflective action) {
        try {
            return action.call();
        } catch (InvocationTargetException e) {
            throw new MalformedException(String.valueOf(e.getCause()));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
