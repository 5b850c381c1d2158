import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Writes the file from which IDEs complete the properties under {@code skipcast}. The build runs it, with the file's path. */
final class ConfigurationMetadata {
    private static final String BOOLEAN = "java.lang.Boolean";
    private static final String STRING = "java.lang.String";
    private static final String MAP = "java.util.Map<java.lang.String,java.lang.Object>";

    private ConfigurationMetadata() {}

    public static void main(String[] args) throws IOException {
        JsonArray properties = JsonArray.of(
                property("enabled", BOOLEAN, "true", "Whether to start a broker."),
                property(
                        "isolated",
                        BOOLEAN,
                        "",
                        "Takes free ports, keeps state in memory and joins no cluster. On in tests."),
                property("config-file", STRING, "", "A standalone broker's YAML file. Properties beat it."),
                property("kafka", MAP, "", "The settings of the Kafka bridge."));
        JsonArray hints = new JsonArray();
        for (Setting<?> setting : Keys.all()) {
            // Only a standalone broker reads these.
            if (setting.key().startsWith("admin.") || setting.key().startsWith("plugins.")) {
                continue;
            }
            String form = setting.type().name();
            properties.add(property(setting.key(), javaType(form), setting.embeddedDefault(), setting.description()));
            if (form.startsWith("`")) {
                List<JsonObject> words = Stream.of(form.replace("`", "").split(", "))
                        .map(word -> JsonObject.of("value", word))
                        .toList();
                hints.add(JsonObject.of("name", "skipcast." + setting.key(), "values", new JsonArray(words)));
            }
        }
        Path file = Path.of(args[0]);
        Files.createDirectories(file.getParent());
        Files.writeString(
                file, JsonObject.of("properties", properties, "hints", hints).encodePrettily());
    }

    private static JsonObject property(String key, String type, String fallback, String description) {
        JsonObject property =
                JsonObject.of("name", "skipcast." + key, "type", type, "description", description.replace("`", ""));
        return fallback.isEmpty() ? property : property.put("defaultValue", fallback);
    }

    /** Times and sizes are text, since an IDE would hold them to Spring's units, which differ. */
    private static String javaType(String form) {
        if (form.startsWith("list")) {
            return "java.util.List<" + (form.contains("{") ? MAP : STRING) + ">";
        }
        return switch (form) {
            case "flag" -> BOOLEAN;
            case "number", "port" -> "java.lang.Integer";
            default -> STRING;
        };
    }
}
