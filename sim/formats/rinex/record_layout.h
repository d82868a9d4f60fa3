#pragma once

#include <utility>

#include "models/satellites/ephemeris.h"

namespace hilsense::rinex {

/// After its time, a navigation record has three numbers on its first line and four on each other.
inline constexpr std::size_t numbers_in_record = 29;

/// The places of those that both systems have, and that go into an Ephemeris as they are.
inline constexpr std::array<std::pair<std::size_t, double Ephemeris::*>, 20> plain_numbers{
    {{0, &Ephemeris::af0},        {1, &Ephemeris::af1},     {2, &Ephemeris::af2},
     {3, &Ephemeris::issue},      {4, &Ephemeris::crs},     {5, &Ephemeris::delta_n},
     {6, &Ephemeris::m0},         {7, &Ephemeris::cuc},     {8, &Ephemeris::e},
     {9, &Ephemeris::cus},        {10, &Ephemeris::sqrt_a}, {11, &Ephemeris::toe_of_week},
     {12, &Ephemeris::cic},       {13, &Ephemeris::omega0}, {14, &Ephemeris::cis},
     {15, &Ephemeris::i0},        {16, &Ephemeris::crc},    {17, &Ephemeris::omega},
     {18, &Ephemeris::omega_dot}, {19, &Ephemeris::i_dot}}};

enum Place : std::size_t {
  sources = 20,  // of a Galileo record, as bits
  week = 21,
  accuracy = 23,
  health = 24,
  gps_group_delay = 25,
  galileo_group_delay = 26,  // where GPS has the clock's issue
  sent_at = 27
};

}  // namespace hilsense::rinex
