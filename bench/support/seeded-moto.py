"""Serves moto with one versioned bucket, filled from a file of "KEY LENGTH" lines that are each followed by content."""
import sys
from types import SimpleNamespace

from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3 import models
from moto.server import main

# moto copies the whole bucket for each page of a listing. That would be most of both sides' time, and flatter the ratio.
models.copy = SimpleNamespace(**{**vars(models.copy), "deepcopy": lambda value: value})

bucket, path = sys.argv[1:]
backend = models.s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
backend.create_bucket(bucket, "us-east-1")
backend.put_bucket_versioning(bucket, "Enabled")
with open(path, "rb") as objects:
    for line in iter(objects.readline, b""):
        key, length = line.decode().split()
        backend.put_object(bucket, key, objects.read(int(length)))

main(["-H", "127.0.0.1", "-p", "0"])
