"""Blind, typed cells."""
