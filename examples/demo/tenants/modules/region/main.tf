variable "region" {}
variable "office_network" {}

variable "tenants" {
  type = set(string)
}

resource "random_id" "bucket_suffix" {
  for_each    = var.tenants
  byte_length = 4
}

resource "restapi_object" "uploads_bucket" {
  for_each = var.tenants
  path     = "/buckets"
  data     = jsonencode({ id = "${each.key}-uploads-${random_id.bucket_suffix[each.key].hex}", region = var.region })
}

resource "terraform_data" "admin_ingress_rule" {
  for_each = var.tenants
  input    = { protocol = "tcp", port = 8443, cidr_blocks = [var.office_network] }
}

resource "terraform_data" "dns_record" {
  for_each = var.tenants
  input    = { name = "${each.key}.${var.region}.shop.example.com", type = "CNAME", ttl = 300 }
}

resource "terraform_data" "usage_quota" {
  for_each = var.tenants
  input    = { requests_per_minute = 6000, storage_gb = 250 }
}
