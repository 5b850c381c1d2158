package io.skipcast.registry;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ApiProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.SourceContextProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeProto;
import com.google.protobuf.WrappersProto;
import com.google.type.CalendarPeriodProto;
import com.google.type.ColorProto;
import com.google.type.DateProto;
import com.google.type.DateTimeProto;
import com.google.type.DayOfWeekProto;
import com.google.type.DecimalProto;
import com.google.type.ExprProto;
import com.google.type.FractionProto;
import com.google.type.IntervalProto;
import com.google.type.LatLngProto;
import com.google.type.MoneyProto;
import com.google.type.MonthProto;
import com.google.type.PhoneNumberProto;
import com.google.type.PostalAddressProto;
import com.google.type.QuaternionProto;
import com.google.type.TimeOfDayProto;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Links a Protobuf schema to what it imports: its references, and the files that registries have built in. */
final class ProtobufFiles {
    private static final Map<String, FileDescriptor> BUILT_IN = Stream.of(
                    AnyProto.getDescriptor(),
                    ApiProto.getDescriptor(),
                    DescriptorProtos.getDescriptor(),
                    DurationProto.getDescriptor(),
                    EmptyProto.getDescriptor(),
                    FieldMaskProto.getDescriptor(),
                    SourceContextProto.getDescriptor(),
                    StructProto.getDescriptor(),
                    TimestampProto.getDescriptor(),
                    TypeProto.getDescriptor(),
                    WrappersProto.getDescriptor(),
                    CalendarPeriodProto.getDescriptor(),
                    ColorProto.getDescriptor(),
                    DateProto.getDescriptor(),
                    DateTimeProto.getDescriptor(),
                    DayOfWeekProto.getDescriptor(),
                    DecimalProto.getDescriptor(),
                    ExprProto.getDescriptor(),
                    FractionProto.getDescriptor(),
                    IntervalProto.getDescriptor(),
                    LatLngProto.getDescriptor(),
                    MoneyProto.getDescriptor(),
                    MonthProto.getDescriptor(),
                    PhoneNumberProto.getDescriptor(),
                    PostalAddressProto.getDescriptor(),
                    QuaternionProto.getDescriptor(),
                    TimeOfDayProto.getDescriptor(),
                    // It only defines options, which do not bear on reading.
                    describe("name: 'confluent/meta.proto'"),
                    describe("""
                            name: 'confluent/type/decimal.proto' package: 'confluent.type' syntax: 'proto3'
                            message_type {
                              name: 'Decimal'
                              field { number: 1 name: 'value' type: TYPE_BYTES }
                              field { number: 2 name: 'precision' type: TYPE_UINT32 }
                              field { number: 3 name: 'scale' type: TYPE_INT32 }
                            }"""))
            .collect(Collectors.toUnmodifiableMap(FileDescriptor::getName, file -> file));

    private ProtobufFiles() {}

    static FileDescriptor link(RegisteredSchema schema) throws IOException, DescriptorValidationException {
        Map<String, FileDescriptor> files = new HashMap<>(BUILT_IN);
        for (RegisteredSchema.Reference reference : schema.references()) {
            if (!BUILT_IN.containsKey(reference.name())) {
                // A registry does not keep a file's name, so it takes the one that it is imported by.
                files.put(
                        reference.name(),
                        link(
                                parse(reference.text()).toBuilder()
                                        .setName(reference.name())
                                        .build(),
                                files));
            }
        }
        return link(parse(schema.text()), files);
    }

    private static FileDescriptor link(FileDescriptorProto file, Map<String, FileDescriptor> files)
            throws IOException, DescriptorValidationException {
        List<FileDescriptor> imports = new ArrayList<>();
        for (String name : file.getDependencyList()) {
            FileDescriptor imported = files.get(name);
            if (imported == null) {
                throw new IOException("it imports " + name + ", and has no reference to it");
            }
            imports.add(imported);
        }
        return FileDescriptor.buildFrom(file, imports.toArray(FileDescriptor[]::new));
    }

    private static FileDescriptorProto parse(String base64) throws IOException {
        return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(base64));
    }

    private static FileDescriptor describe(String text) {
        try {
            return link(TextFormat.parse(text, FileDescriptorProto.class), Map.of());
        } catch (IOException | DescriptorValidationException e) {
            throw new IllegalStateException(e);
        }
    }
}
