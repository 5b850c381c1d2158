"""Encodes the tests' sample records with Confluent's own client, and prints them with their schemas.

    pip install 'confluent-kafka[avro,protobuf,json]' grpcio-tools googleapis-common-protos
    python encode.py > ../resources/samples.json

With a URL as its argument it registers the schemas there, and otherwise with the client's own mock.
"""

import json
import sys
import tempfile
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import any_pb2, descriptor_pb2, duration_pb2, struct_pb2, timestamp_pb2, wrappers_pb2
from google.type import date_pb2, money_pb2, timeofday_pb2
from grpc_tools import protoc

registry = SchemaRegistryClient.new_client({"url": sys.argv[1] if len(sys.argv) > 1 else "mock://"})
records = {}
TOPIC_NAMES = {"subject.name.strategy.type": "TOPIC"}
IN_HEADER = {**TOPIC_NAMES, "schema.id.serializer": header_schema_id_serializer}
AT = datetime(2026, 3, 1, 12, 30, 5, 123456, timezone.utc)


def encode(name, serializer, value):
    headers = []
    data = serializer(value, SerializationContext(name, MessageField.VALUE, headers))
    records[name] = {"data": data.hex(), **{"header": header.hex() for _, header in headers}}


def avro(name, schema, value, references=(), conf=TOPIC_NAMES):
    encode(name, AvroSerializer(registry, Schema(json.dumps(schema), "AVRO", list(references)), conf=conf), value)


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": type} for key, type in fields.items()]}


def logical(type, name, /, **more):
    return {"type": type, "logicalType": name, **more}


def reference(subject, schema, *references):
    registry.register_schema(subject, Schema(json.dumps(schema), "AVRO", list(references)))
    return SchemaReference(schema["name"], subject, 1)


def avro_samples():
    order = record("Order", userId="string", note=["null", "string"])
    avro("avro", order, {"userId": "u1", "note": "ring twice"})
    avro("avro-evolved", record("Order", count="int", userId="string"), {"userId": "u2", "count": 3})
    avro("avro-string", {"type": "string"}, "k/1")
    avro("avro-bytes", {"type": "bytes"}, b"\x00\xff\x10")
    avro("avro-key", record("Key", id="long"), {"id": 7})
    avro("avro-list", record("Link", next=["null", "Link"]), {"next": {"next": None}})
    avro("avro-nulls", {"type": "array", "items": "null"}, [None, None])
    kinds = {
        "safe": ("long", 2**53 - 1),
        "large": ("long", -(2**53)),
        "ratio": ("float", 0.1),
        "nan": ("double", float("nan")),
        "gift": ("boolean", True),
        "text": ("string", 'é"\n😀'),
        "blob": ("bytes", b"\xfb\xff"),
        "state": ({"type": "enum", "name": "State", "symbols": ["OPEN", "PAID"]}, "PAID"),
        "lines": ({"type": "map", "values": ["null", "int", record("Line", sku="string")]}, {"a": {"sku": "x"}, "b": 1, "c": None}),
    }
    logicals = {
        "day": (logical("int", "date"), date(1969, 12, 31)),
        "opens": (logical("int", "time-millis"), time(9, 0)),
        "closes": (logical("long", "time-micros"), time(17, 30, 0, 250)),
        "millis": (["null", logical("long", "timestamp-millis")], AT),
        "micros": (logical("long", "timestamp-micros"), AT),
        "nanos": (logical("long", "timestamp-nanos"), -1),
        "local": (logical("long", "local-timestamp-millis"), datetime(2026, 3, 1, 12, 30)),
        "total": (logical("bytes", "decimal", precision=30, scale=2), Decimal("-12345678901234567890.50")),
        "rate": (logical("fixed", "decimal", name="Rate", size=4, precision=9, scale=8), Decimal("0.00000001")),
        "id": (logical("string", "uuid"), UUID(int=1)),
        "fixedId": (logical("fixed", "uuid", name="Id", size=16), UUID(int=2).bytes),
        "term": (logical("fixed", "duration", name="Term", size=12), bytes.fromhex("01000000 02000000 bc0b0000")),
        "exact": (logical("bytes", "big-decimal"), bytes.fromhex("04 04d2 06")),
        "unknown": (logical("int", "colour"), 5),
    }
    for name, fields in ("avro-kinds", kinds), ("avro-logical", logicals):
        avro(name, record("All", **{key: type for key, (type, _) in fields.items()}), {key: value for key, (_, value) in fields.items()})
    country = reference("country", record("Country", code="string"))
    address = reference("address", record("Address", city="string", country="Country"), country)
    parcel = {"to": {"city": "Oslo", "country": {"code": "NO"}}, "origin": {"code": "SE"}}
    avro("avro-references", record("Parcel", to="Address", origin="Country"), parcel, [address, country])
    avro("avro-header", order, {"userId": "u3", "note": None}, conf=IN_HEADER)


def compile_protos():
    out = Path(tempfile.mkdtemp())
    imports = descriptor_pb2.FileDescriptorSet()
    known = [decimal_pb2, date_pb2, money_pb2, timeofday_pb2, any_pb2, duration_pb2, struct_pb2, timestamp_pb2, wrappers_pb2]
    for module in known:
        module.DESCRIPTOR.CopyToProto(imports.file.add())
    (out / "known").write_bytes(imports.SerializeToString())
    here = Path(__file__).parent
    protoc.main(["protoc", f"-I{here}", f"--descriptor_set_in={out}/known", f"--python_out={out}", "geo.proto", "address.proto", "order.proto"])
    sys.path.append(str(out))
    # The generated code imports the decimal by its path in the schema.
    sys.modules["confluent"] = sys.modules["confluent_kafka.schema_registry.confluent"]
    sys.modules["confluent.type"] = sys.modules["confluent_kafka.schema_registry.confluent.type"]
    return __import__("order_pb2")


def protobuf_samples():
    shop = compile_protos()

    def protobuf(name, message, conf=TOPIC_NAMES):
        encode(name, ProtobufSerializer(type(message), registry, conf), message)

    protobuf("protobuf", shop.Order(user_id="u4", address={"city": "Oslo", "country": {"code": "NO"}}, voucher=""))
    protobuf("protobuf-nested", shop.Kinds.Line(sku="x"))
    protobuf("protobuf-kinds", shop.Kinds(
        safe=2**53 - 1, large=-(2**63), unsigned=2**64 - 1, small_unsigned=2**32 - 1, ratio=0.1, infinite=float("inf"),
        blob=b"\xfb\xff", states=[1, 9], lines={2**32 - 1: {"sku": "x"}}))
    known = shop.Known(
        at=AT, wait=timedelta(seconds=-1.5), name={"value": "n"}, extra={"a": [1.5, None, "x", {"b": True}]},
        total={"value": b"\x04\xce", "scale": 2}, day={"year": 2026, "month": 3, "day": 1}, birthday={"month": 2, "day": 29},
        opens={"hours": 9}, price={"currency_code": "EUR", "units": 5})
    known.details.add().Pack(shop.Kinds.Line(sku="y"))
    known.details.add().Pack(known.at)
    known.details.add(type_url="x/other.Thing", value=b"\x08\x01")
    protobuf("protobuf-known", known)
    protobuf("protobuf-header", shop.Kinds.Line(sku="z"), IN_HEADER)
    protobuf("protobuf-header-empty", shop.Order(), IN_HEADER)


def json_samples():
    schema = json.dumps({"title": "Order", "type": "object", "properties": {"userId": {"type": "string"}}})
    encode("json", JSONSerializer(schema, registry, conf=TOPIC_NAMES), {"userId": "u5", "total": 1.5})
    encode("json-header", JSONSerializer(schema, registry, conf=IN_HEADER), {"userId": "u6"})


def schemas():
    for subject in sorted(registry.get_subjects()):
        found = registry.get_version(subject, 1)
        yield {"subject": subject, "version": 1, "id": found.schema_id, "guid": found.guid, **found.schema.to_dict()}


if __name__ == "__main__":
    avro_samples()
    protobuf_samples()
    json_samples()
    lines = {
        "schemas": ",\n".join(json.dumps(schema) for schema in schemas()),
        "records": ",\n".join(f'"{name}": {json.dumps(sample)}' for name, sample in records.items()),
    }
    print('{"schemas": [\n%(schemas)s\n], "records": {\n%(records)s\n}}' % lines)
