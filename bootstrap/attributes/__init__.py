"""Attributes from a whole article, stated or not (Garera and Yarowsky, EACL 2009).

Start from `bootstrap.attributes.storage.load_attribute_model`. Nothing is imported here, so that
profiles can use `bootstrap.attributes.implicit` without loading the rest.
"""
