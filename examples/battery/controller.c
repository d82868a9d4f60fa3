// A battery controller. It checks each cell, temperature and the current that come over CAN, and
// opens the contactor for good at the first fault. It speaks slcan: on Linux to the port in its
// first argument or in HILSENSE_BRIDGE_BUS, and on a Cortex-M3 (an LM3S6965) on UART0.
#include <stdbool.h>
#include <stdint.h>

static void open_port(int count, char** words);
static int next_byte(void);  // or -1 after about a millisecond without one
static void send_byte(char byte);
static uint32_t now_ms(void);

enum Reason {
  none,
  overvoltage,
  undervoltage,
  overtemperature,
  undertemperature,
  overcurrent,
  invalid_value,
  bad_checksum,
  stuck_counter,
  timeout,
  welded
};

enum { pack_id = 0x100, temperatures_id = 0x101, cells_id = 0x102, messages = 26, cells = 96 };
enum { timeout_ms = 400, welded_ms = 400, status_ms = 20 };

static enum Reason reason;
static uint32_t opened_ms;
static bool has_heard;

static struct {
  uint32_t heard_ms;
  uint8_t count, bad_checksums, repeats;
} inboxes[messages];

static void trip(enum Reason why) {
  if (reason != none) return;
  reason = why;
  opened_ms = now_ms();
}

// A single glitch is forgiven, but a loose contact adds up.
static void watch(uint8_t* score, enum Reason why) {
  enum { strike = 20, limit = 50 };
  if (why == none && *score > 0) --*score;
  if (why != none && *score < limit) *score += strike;
  if (why != none && *score >= limit) trip(why);
}

static uint8_t crc8_j1850(const uint8_t* data, int bytes) {
  uint8_t crc = 0xFF;
  for (int i = 0; i < 8 * bytes; ++i) {
    if (i % 8 == 0) crc ^= data[i / 8];
    crc = (uint8_t)(crc << 1 ^ (crc & 0x80 ? 0x1D : 0));
  }
  return crc ^ 0xFF;
}

static uint32_t bits(const uint8_t* data, int start, int count) {
  uint32_t value = 0;
  for (int i = start + count - 1; i >= start; --i) value = value << 1 | (data[i / 8] >> i % 8 & 1);
  return value;
}

static void check_cells(int first, const uint8_t* data) {
  static uint8_t scores[cells];
#ifdef PLANTED_BUG
  const int end = cells - 1;
#else
  const int end = cells;
#endif
  for (int i = 0; i < 4 && first + i < end; ++i) {
    const uint32_t mv = bits(data, 13 * i, 13);
    watch(&scores[first + i], mv == 0x1FFF ? invalid_value
                              : mv > 4250  ? overvoltage
                              : mv < 2800  ? undervoltage
                                           : none);
  }
}

static void check_temperatures(const uint8_t* data) {
  static uint8_t scores[8];
  for (int i = 0; i < 4; ++i) {
    const int celsius = data[1 + i] - 50;
    watch(&scores[4 * (data[0] & 1) + i], data[1 + i] == 0xFF ? invalid_value
                                          : celsius > 60      ? overtemperature
                                          : celsius < -20     ? undertemperature
                                                              : none);
  }
}

static void check_current(const uint8_t* data) {
  static uint8_t score;
  const int tenths = (int16_t)(data[0] << 8 | data[1]);
  const int amperes = (tenths < 0 ? -tenths : tenths) / 10;
  watch(&score, tenths == INT16_MIN ? invalid_value : amperes > 250 ? overcurrent : none);
  if (reason != none && reason != invalid_value && reason != overcurrent && amperes > 5 &&
      now_ms() - opened_ms > welded_ms)
    reason = welded;
}

static void take_frame(uint32_t id, const uint8_t* data) {
  const uint32_t index = id - pack_id;
  if (index >= messages) return;
  for (int i = 0; i < messages && !has_heard; ++i) inboxes[i].heard_ms = now_ms();
  has_heard = true;
  inboxes[index].heard_ms = now_ms();

  const bool is_intact = crc8_j1850(data, 7) == data[7];
  watch(&inboxes[index].bad_checksums, is_intact ? none : bad_checksum);
  if (!is_intact) return;
  watch(&inboxes[index].repeats, data[6] >> 4 == inboxes[index].count ? stuck_counter : none);
  inboxes[index].count = data[6] >> 4;

  if (id == pack_id) check_current(data);
  if (id == temperatures_id) check_temperatures(data);
  if (id >= cells_id) check_cells(4 * (int)(id - cells_id), data);
}

// A frame with a base id and eight bytes is 't', then 3 + 1 + 16 hexadecimal digits.
static void take_byte(int byte) {
  static uint8_t pairs[10];
  static int digits = -1;
  if (byte == '\r' && digits == 20) take_frame((uint32_t)pairs[0] << 4 | pairs[1] >> 4, pairs + 2);
  if (byte == 't' || byte == '\r' || digits < 0 || digits == 20) {
    digits = byte == 't' ? 0 : -1;
    return;
  }
  pairs[digits / 2] =
      (uint8_t)(pairs[digits / 2] << 4 | (byte <= '9' ? byte - '0' : byte - 'A' + 10));
  ++digits;
}

static void send_text(const char* text) {
  while (*text != '\0') send_byte(*text++);
}

static void send_status(void) {
  send_text(reason == none ? "T18FF50F42010" : "T18FF50F42000");
  send_byte("0123456789ABCDEF"[reason]);
  send_byte('\r');
}

int main(int count, char** words) {
  open_port(count, words);
  send_text("S6\rO\r");
  for (uint32_t sent_ms = now_ms();;) {
    const int byte = next_byte();
    if (byte >= 0) take_byte(byte);
    if (now_ms() - sent_ms < status_ms) continue;
    sent_ms = now_ms();
    for (int i = 0; i < messages && has_heard; ++i) {
      if (sent_ms - inboxes[i].heard_ms > timeout_ms) trip(timeout);
    }
    send_status();
  }
}

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int port;

static void give_up(const char* what) {
  perror(what);
  exit(1);
}

static void open_port(int count, char** words) {
  const char* path = count > 1 ? words[1] : getenv("HILSENSE_BRIDGE_BUS");
  if (path == NULL || (port = open(path, O_RDWR | O_NOCTTY)) < 0) give_up("cannot open the port");
}

static int next_byte(void) {
  static unsigned char buffer[4096];
  static ssize_t size, next;
  if (next == size) {
    if (poll(&(struct pollfd){port, POLLIN, 0}, 1, 1) <= 0) return -1;
    errno = EPIPE;  // for the end of the input, at which `read` sets none
    if ((size = read(port, buffer, sizeof buffer)) <= 0) give_up("the port has closed");
    next = 0;
  }
  return buffer[next++];
}

static void send_byte(char byte) {
  if (write(port, &byte, 1) != 1) give_up("the port has closed");
}

static uint32_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

#else

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define UART_DATA REGISTER(0x4000C000)
#define UART_FLAGS REGISTER(0x4000C018)
#define SYSTICK_VALUE REGISTER(0xE000E018)

enum { cycles_per_ms = 12500, systick_mask = 0xFFFFFF };  // at the 12.5 MHz that it starts with

// These only end the sleep.
static void on_timer(void) { REGISTER(0x40030024) = 1; }
static void on_uart(void) { REGISTER(0x4000C044) = 0x7FF; }

// QEMU's loader puts each section in its place, so nothing needs copying or clearing.
static void on_reset(void) { main(0, 0); }

// The top of the stack, and then the handlers by their exception numbers.
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20010000, on_reset, [21] = on_uart, [35] = on_timer};

static void open_port(int count, char** words) {
  (void)count, (void)words;
  REGISTER(0x4000C02C) = 0x70;  // the UART: eight bits, with FIFOs
  REGISTER(0x4000C038) = 0x50;  // interrupt on what is received
  REGISTER(0x40030004) = 2;     // timer 0: periodic
  REGISTER(0x40030028) = cycles_per_ms;
  REGISTER(0x40030018) = 1;                 // interrupt when it runs out
  REGISTER(0x4003000C) = 1;                 // start
  REGISTER(0xE000E100) = 1 << 5 | 1 << 19;  // let both interrupts through
  REGISTER(0xE000E014) = systick_mask;      // SysTick: count down from the top
  REGISTER(0xE000E010) = 5;                 // start, with no interrupt
}

static int next_byte(void) {
  enum { is_empty = 0x10 };
  if (UART_FLAGS & is_empty) __asm__ volatile("wfi");
  return UART_FLAGS & is_empty ? -1 : (int)(UART_DATA & 0xFF);
}

static void send_byte(char byte) {
  enum { is_full = 0x20 };
  while (UART_FLAGS & is_full) continue;
  UART_DATA = (uint32_t)byte;
}

// A count of interrupts would run slow, since an emulator on a busy host merges those that it is
// late for. SysTick wraps after 1.3 s, so this must be called more often than that.
static uint32_t now_ms(void) {
  static uint32_t last, cycles, ms;
  const uint32_t value = SYSTICK_VALUE;
  cycles += (last - value) & systick_mask;
  last = value;
  ms += cycles / cycles_per_ms;
  cycles %= cycles_per_ms;
  return ms;
}

#endif
